"""Each layer imports only from those above it, and the compiler starts without the heavy libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import irkit

ROOT = Path(irkit.__file__).parent
LAYERS = [
    *(["support"], ["ir"], ["dialects"], ["passes"], ["judge"], ["real"]),
    *(["bugs", "primers"], ["draw"], ["widgets"], ["cli", "course"]),
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_package_is_a_layer():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(DEPTH)


@pytest.mark.parametrize("layer", DEPTH)
def test_a_layer_imports_only_from_those_above_it(layer):
    for path in (ROOT / layer).rglob("*.py"):
        for package, *rest in imports(path):
            if package == "irkit" and rest:
                # What `irkit` itself exports comes from the first three layers.
                assert DEPTH.get(rest[0], DEPTH["passes"]) <= DEPTH[layer], f"{path} imports irkit.{rest[0]}"
            elif DEPTH[layer] <= DEPTH["passes"]:
                assert package in {*sys.stdlib_module_names, "typing_extensions"}, f"{path} imports {package}"


@pytest.mark.parametrize("flags", [None, ["--canonicalize"], ["--bug=unit-stride"], ["--view-op-graph"], ["--help"]])
def test_the_compiler_loads_no_heavy_library(flags):
    code = "import irkit" if flags is None else f"from irkit.cli.opt import main; assert main({flags}) == 0"
    code += "; import sys; print({'numpy', 'matplotlib', 'ipywidgets'} & set(sys.modules))"
    run = subprocess.run([sys.executable, "-c", code], input="module {}", capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "set()"
