"""The pinned packages of the live site, fetched once with pip and npm, which know the user's mirrors and proxies."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

PINS = Path(__file__).parent / "pins"
# The Python and the platform of the pinned Pyodide.
WASM = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--only-binary=:all:")
Say = Callable[[str], object]


def require_tools() -> None:
    """Name all that is missing at once, before any work is done."""
    missing = []
    if not all(map(find_spec, ["jupyterlite_core", "pip", "platformdirs"])):
        missing.append(
            'the "live" extra (in a clone: pip install ".[live]", or python run.py --extra live irkit export ...)'
        )
    if not all(map(shutil.which, ["node", "npm"])):
        missing.append("Node.js 18 or later, with node and npm on PATH")
    if missing:
        raise FileNotFoundError(f"--live needs {' and '.join(missing)}.")


def run_tool(command: Sequence[str | Path], folder: Path, *, failure: str, show: bool = False) -> None:
    """Run a program in `folder`. What it prints is shown as it comes, or else only if it fails."""
    program, *arguments = command
    done = subprocess.run(
        [shutil.which(program) or program, *arguments],  # On Windows npm is npm.cmd.
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=None if show else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        last_lines = [] if show else done.stdout.splitlines()[-15:]
        raise OSError("\n".join([failure, *last_lines]))


def cache_folder() -> Path:
    """Named after the pins, so that a change to any of them starts afresh."""
    from platformdirs import user_cache_path

    pins = b"".join(path.read_bytes() for path in sorted(PINS.iterdir()))
    return user_cache_path("irkit") / f"live-{hashlib.sha256(pins).hexdigest()[:12]}"


def fetch(say: Say) -> Path:
    """A folder with `wheels/` and `node_modules/`. It comes to exist only when it is complete."""
    cache = cache_folder()
    if cache.is_dir():
        say(f"Using the packages in {cache}")
        return cache
    cache.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
        draft = Path(shutil.copytree(PINS, Path(scratch, "packages"), copy_function=shutil.copyfile))
        advice = "Its own message is above. Check the network and its proxy or mirror, then try again."
        say("Fetching NumPy, IPython and the widgets with pip (12 MB)")
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes", "--dest=wheels", *WASM]
        run_tool([*pip, "-r", "wheels.txt"], draft, failure=f"pip could not fetch the wheels. {advice}", show=True)
        say("Fetching Python and Graphviz for the browser with npm (8 MB)")
        npm = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        run_tool(npm, draft, failure=f"npm could not fetch Pyodide and Graphviz. {advice}", show=True)
        if not cache.is_dir():  # Another export may have finished first.
            draft.rename(cache)
    say(f"Kept them for next time in {cache}")
    return cache
