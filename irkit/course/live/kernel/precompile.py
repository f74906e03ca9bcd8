"""Runs in Pyodide while the site is built: import what the lessons import, and keep the bytecode of it all."""

import ast
import json
import py_compile
import sys
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path

import irkit

# The files never change, and unpacking them gives them new times.
UNCHECKED = py_compile.PycInvalidationMode.UNCHECKED_HASH
PACKAGE = Path(irkit.__file__).parent
STDLIB_ARCHIVE = Path(json.__file__).parent.parent
STDLIB_UNPACKED = Path("/stdlib")


def import_as_lessons_do() -> None:
    for name in ("piplite.piplite", "pyodide_kernel", "numpy", "ipywidgets"):
        import_module(name)
    sys.stderr = sys.__stderr__  # The kernel has taken it, and would swallow a traceback.
    as_python = sys.modules["pyodide_kernel"].ipython_shell.transform_cell
    for lesson in sorted(PACKAGE.glob("notebooks/*.ipynb")):
        for cell in json.loads(lesson.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                statements = ast.parse(as_python("".join(cell["source"]))).body
                imports: list[ast.stmt] = [s for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
                exec(compile(ast.Module(imports, []), lesson.name, "exec"), {})


def loaded_files() -> set[Path]:
    files = (Path(getattr(module, "__file__", None) or "") for module in list(sys.modules.values()))
    return {file for file in files if file.suffix == ".py"}


def compile_file(path: Path) -> None:
    if path.is_relative_to(STDLIB_ARCHIVE):  # There the bytecode takes the place of its source.
        source = STDLIB_UNPACKED / path.relative_to(STDLIB_ARCHIVE)
        py_compile.compile(str(source), f"{source}c", str(path), doraise=True, invalidation_mode=UNCHECKED)
        source.unlink()
    else:
        py_compile.compile(str(path), cache_from_source(path), doraise=True, invalidation_mode=UNCHECKED)


if __name__ == "__main__":
    import_as_lessons_do()
    loaded = loaded_files()
    for path in loaded.union(PACKAGE.rglob("*.py")):
        compile_file(path)
    # A megabyte of other languages.
    for lexer in set(PACKAGE.parent.glob("pygments/lexers/*.py")) - loaded:
        lexer.unlink()
