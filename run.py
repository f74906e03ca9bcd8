"""Run a command in irkit's locked environment, given only Python and pip: `python run.py irkit lab`.

This is `uv run` for a machine without uv. The first run puts uv in .uv/ and the environment in .venv/, both beside
this file, and installs nothing into the system's Python, which many systems forbid.
"""

import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
UV = ROOT / ".uv"

if not (UV / "ready").exists():
    install = ["install", "--quiet", "--upgrade", "--no-user", "--target", str(UV), "uv>=0.14,<0.15"]
    if subprocess.run([sys.executable, "-m", "pip", *install]).returncode:
        sys.exit(f"run.py: pip could not install uv into {UV}")
    (UV / "ready").touch()

sys.path.insert(0, str(UV))
sys.argv[1:1] = ["run", "--frozen", "--project", str(ROOT)]
runpy.run_module("uv", run_name="__main__")
