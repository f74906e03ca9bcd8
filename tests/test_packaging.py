"""The wheel carries the course, and `irkit lab` works from it, away from the checkout."""

import itertools
import shutil
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import pytest
from lab_browser import server, tab
from nbformat.v4 import new_markdown_cell

ROOT = Path(__file__).parent.parent
IRKIT = [sys.executable, "-c", "import sys; from irkit.cli.main import main; sys.exit(main())"]


@pytest.fixture
def installed(tmp_path, monkeypatch, write_notebook):
    """Build this project with one lesson of its own, and put the unpacked wheel first on the path."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "irkit", project / "irkit")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    write_notebook(project / "notebooks/00_start_here.ipynb", new_markdown_cell("# From the wheel"))
    write_notebook(project / "notebooks/.ipynb_checkpoints/00_start_here-checkpoint.ipynb")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=project, check=True)
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site-packages")
    shutil.rmtree(project)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "site-packages"


def test_the_wheel_has_all_that_the_commands_need(installed):
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["irkit"]
    assert [path.name for path in (installed / "irkit/notebooks").iterdir()] == ["00_start_here.ipynb"]
    subprocess.run([*IRKIT, "lab", "mine", "--copy-only"], check=True)
    subprocess.run([*IRKIT, "export", "html"], check=True)
    assert b"From the wheel" in Path("mine/00_start_here.ipynb").read_bytes()
    assert b"From the wheel" in Path("html/00_start_here.html").read_bytes()


def test_irkit_lab_opens_the_first_lesson_behind_a_token(installed, browser, tmp_path):
    with server([*IRKIT, "lab", "my course"], tmp_path / "home") as url, tab(browser, url) as page:
        assert page.get_by_role("heading", name="From the wheel").inner_text().startswith("From the wheel")
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(url.partition("?")[0] + "api/contents")


def test_conda_asks_for_the_same_versions():
    conda = (ROOT / "environment.yml").read_text()
    names = {
        "graphviz": "python-graphviz",
        "matplotlib": "matplotlib-base",
        "nbconvert": "nbconvert-core",
    }
    wanted = dict(
        line.split(">=") for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    )
    del wanted["filecheck"]  # conda-forge lacks it, so pip brings it with irkit.
    assert [name for name, least in wanted.items() if f"- {names.get(name, name)}>={least}" not in conda] == []


def test_jupyterlab_starts_with_its_own_defaults_and_no_traceback(tmp_path, monkeypatch):
    """The other tests switch off the extension manager, which is what fails in too old a JupyterLab."""
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    command = [*IRKIT, "lab", tmp_path / "course", "--no-browser", "--allow-root", "--port=0"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        log = "".join(itertools.takewhile(lambda line: "is running at" not in line, process.stderr))
        was_running = process.poll() is None
        process.terminate()
    assert was_running and "Traceback" not in log, log
