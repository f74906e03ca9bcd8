"""run.py, with a stand-in for uv that runs nothing."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "Zoë's (first) clone"
    for name, text in {
        ".uv/ready": "",
        ".uv/uv.py": "",
        ".venv/bin/activate.bat": f'@for %%i in ("{clone / ".venv"}") do @set "VIRTUAL_ENV=%%~fi"\n',
    }.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text(text, encoding="utf-8")
    shutil.copy(ROOT / "run.py", clone)
    return clone


def keeps_its_environment(clone):
    subprocess.run([sys.executable, clone / "run.py", "pytest"], check=True)
    return (clone / ".venv").exists()


def test_an_environment_is_made_again_only_after_a_move(clone, tmp_path):
    (tmp_path / "link").symlink_to(clone)
    assert keeps_its_environment(tmp_path / "link")
    assert not keeps_its_environment(shutil.copytree(clone, tmp_path / "copy"))
    assert keeps_its_environment(clone)
    assert not keeps_its_environment(clone.rename(tmp_path / "moved"))
