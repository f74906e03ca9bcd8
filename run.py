"""Run a command in irkit's locked environment, given only Python and pip: `python run.py irkit lab`.

This is `uv run` for a machine without uv. The first run puts uv in .uv/ and the environment in .venv/, both beside
this file, and installs nothing into the system's Python, which many systems forbid.
"""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
UV, VENV = ROOT / ".uv", ROOT / ".venv"


def was_made_elsewhere():
    """An environment's commands hold its full path, so they break when the clone is moved or copied."""
    for script in VENV.glob("*/activate.bat"):  # uv writes this one on every system, with the path as it is.
        place = re.search(r'in \("(.+\.venv)"\) do', script.read_text(encoding="utf-8", errors="replace"))
        return place is not None and Path(place[1]).resolve() != VENV.resolve()
    return False


if not (UV / "ready").exists():
    install = ["install", "--quiet", "--upgrade", "--no-user", "--target", str(UV), "uv>=0.14,<0.15"]
    if subprocess.run([sys.executable, "-m", "pip", *install]).returncode:
        sys.exit(f"run.py: pip could not install uv into {UV}")
    (UV / "ready").touch()

if was_made_elsewhere():
    print(f"run.py: this clone has moved, so {VENV} is made again.", file=sys.stderr)
    shutil.rmtree(VENV)

sys.path.insert(0, str(UV))
sys.argv[1:1] = ["run", "--frozen", "--project", str(ROOT)]
runpy.run_module("uv", run_name="__main__")
