"""The `python/` folder of the live site: Pyodide, Graphviz, and one archive of all that the lessons import."""

import json
import shutil
from pathlib import Path

from irkit.course import lessons
from irkit.course.live.downloads import run_tool

KERNEL = Path(__file__).parent / "kernel"
# A browser runs a script only if the server calls it JavaScript, and many servers do not know `.mjs`.
FROM_NPM = {
    "pyodide.js": "pyodide/pyodide.mjs",
    "pyodide.asm.js": "pyodide/pyodide.asm.mjs",
    "pyodide.asm.wasm": "pyodide/pyodide.asm.wasm",
    "viz.js": "@viz-js/viz/dist/viz.js",
}
# Every file is unpacked at each start of a kernel, so what no lesson can use stays out.
UNUSED = (
    "numpy/**/tests",
    "numpy/_core/include",
    "numpy/f2py",
    "numpy/**/*.pyi",
    "jedi/third_party/typeshed/third_party/*",
)


def unpack_wheels(wheels: Path, folder: Path) -> None:
    for wheel in sorted(wheels.glob("*.whl")):
        shutil.unpack_archive(wheel, folder, "zip")


def install(packages: Path, folder: Path) -> list[Path]:
    """Lay out the browser's site-packages. Returns the JupyterLab extensions that came in the same wheels."""
    unpack_wheels(packages / "wheels", folder)
    shared = folder.with_name("shared")
    for data in folder.glob("*.data"):
        shutil.copytree(data / "data", shared, dirs_exist_ok=True)
        shutil.rmtree(data)
    extensions = sorted(shared.glob("share/jupyter/labextensions/@*/*"))
    for extension in extensions:  # The kernel's extension carries the kernel's Python side.
        unpack_wheels(extension / "static/pypi", folder)
    for path in [path for pattern in UNUSED for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    ignore = shutil.ignore_patterns("__pycache__", "notebooks", "live")
    shutil.copytree(lessons.PACKAGE, folder / "irkit", ignore=ignore)
    write_course(folder / "irkit/notebooks")
    return extensions


def write_course(folder: Path) -> None:
    for name, content in lessons.course_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_runtime(packages: Path, site_packages: Path, folder: Path) -> None:
    folder.mkdir()
    for name, source in FROM_NPM.items():
        shutil.copyfile(packages / "node_modules" / source, folder / name)
    shutil.copyfile(KERNEL / "start.js", folder / "start.js")
    # With an empty index of packages, the import of one that is absent fails as on the desktop, and fetches nothing.
    index = json.loads((packages / "node_modules/pyodide/pyodide-lock.json").read_bytes()) | {"packages": {}}
    (folder / "pyodide-lock.json").write_text(json.dumps(index), encoding="utf-8")
    stdlib = site_packages.with_name("stdlib")
    shutil.unpack_archive(packages / "node_modules/pyodide/python_stdlib.zip", stdlib)
    precompile(packages, site_packages, stdlib)
    shutil.make_archive(str(folder / "python_stdlib"), "zip", stdlib)
    shutil.make_archive(str(folder / "packages"), "zip", site_packages)


def precompile(packages: Path, site_packages: Path, stdlib: Path) -> None:
    """Compile what a lesson imports, which the browser would otherwise do at each start of a kernel.

    Bytecode belongs to one version of Python, so Pyodide does this itself, under Node.
    """
    script, pyodide = KERNEL / "precompile.mjs", packages / "node_modules/pyodide"
    failure = "irkit does not start in the browser's Python, run under Node.js:"
    run_tool(["node", script, pyodide, site_packages, stdlib], packages, failure=failure)
