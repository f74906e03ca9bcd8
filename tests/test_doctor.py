"""`irkit doctor` on a sound install, and on installs that are really broken."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest
from lab_browser import jupyterlab

from irkit.cli.main import main
from irkit.course import health, lessons
from irkit.course.health import CHECKS, WIDGETS, failure
from irkit.course.probes import WIDGET_EXTENSION

KERNEL = CHECKS[0]
HEALTHY = "ok      Kernel\nok      Graph layout\nok      Plots\nok      Widget extension\n"


@pytest.fixture
def bare_python(tmp_path):
    """The executable and the site-packages of a new, empty environment."""
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": tmp_path / "env"})
    return shutil.which("python", path=paths["scripts"]), Path(paths["purelib"])


def use_kernel(python, folder, monkeypatch):
    spec = folder / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "Other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(folder))


def lose_native_code(package, folder, monkeypatch):
    """Shadow a package by a copy without its compiled modules, as after a cut-off install."""
    origin = Path(find_spec(package).origin).parent
    shutil.copytree(origin, folder / package, ignore=shutil.ignore_patterns("*.so", "*.pyd", "mpl-data"))
    monkeypatch.setenv("PYTHONPATH", str(folder))


def disable_widgets(folder, monkeypatch):
    (folder / "labconfig").mkdir()
    (folder / "labconfig/page_config.json").write_text(json.dumps({"disabledExtensions": {WIDGET_EXTENSION: True}}))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(folder))


def test_a_sound_install(capsys):
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.startswith(HEALTHY)


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script for a compiler")
def test_it_lists_the_real_compilers(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("irkit.cli.doctor.doctor", lambda: health.Checkup({}))
    monkeypatch.setenv("PATH", str(tmp_path))
    compiler = tmp_path / "mlir-opt-22"
    compiler.write_text("#!/bin/sh\necho 'LLVM version 22.1.8 \"builtin.module\"'\n")
    compiler.chmod(0o755)
    assert main(["doctor"]) == 0
    assert f"  mlir-opt-22 (LLVM 22.1.8)\n    {compiler}\n" in capsys.readouterr().out
    monkeypatch.setattr("irkit.cli.doctor.find_compilers", list)
    assert main(["doctor"]) == 0
    assert "No real compiler was found" in capsys.readouterr().out


def test_each_failure_comes_with_its_fix(tmp_path, monkeypatch, capsys):
    use_kernel(tmp_path / "deleted-python", tmp_path, monkeypatch)
    lose_native_code("pygraphviz", tmp_path, monkeypatch)
    lose_native_code("matplotlib", tmp_path, monkeypatch)
    disable_widgets(tmp_path, monkeypatch)
    assert main(["doctor"]) == 1
    before, kernel, layout, plots, widgets = capsys.readouterr().out.split("FAILED  ")
    assert before == ""
    for report, cause, package in [
        (kernel, f"{tmp_path / 'kernels' / 'python3'} does not start", "ipykernel"),
        (layout, "_graphviz", "pygraphviz"),
        (plots, "ImportError", "matplotlib"),
        (widgets, "is disabled", "jupyterlab-widgets"),
    ]:
        why, fix, *_ = report.splitlines()
        assert cause in why
        assert "reinstall" in fix and package in fix


@pytest.mark.parametrize("failed", [None, *CHECKS], ids=lambda check: check and check.probe)
def test_you_are_ready_only_if_every_check_passed(failed, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    health.Checkup({failed: "broken"} if failed else {})._ipython_display_()
    assert len(shown) == (failed is None)


def test_in_a_browser_it_needs_no_thread_and_no_process(monkeypatch):
    monkeypatch.setattr(health, "IN_BROWSER", True)
    monkeypatch.delattr(subprocess, "Popen")
    monkeypatch.delattr("threading.Thread.start")
    assert repr(health.doctor()) == "ok      Graph layout"
    monkeypatch.delattr("irkit.draw.show_graph")
    assert repr(health.doctor()).startswith("FAILED  Graph layout")
    assert "reload the page" in repr(health.doctor())


def test_a_kernel_without_ipykernel(bare_python, tmp_path, monkeypatch):
    use_kernel(bare_python[0], tmp_path, monkeypatch)
    assert "does not start" in failure(KERNEL)


def test_a_kernel_without_irkit(bare_python, tmp_path, monkeypatch):
    python, packages = bare_python
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    # An irkit that is installed among the borrowed packages must be hidden as well.
    (packages / "irkit.py").write_text("")
    use_kernel(python, tmp_path, monkeypatch)
    assert "cannot import irkit" in failure(KERNEL)


def test_a_missing_widget_extension(bare_python, tmp_path, monkeypatch):
    python, packages = bare_python
    (packages / "borrowed.pth").write_text("\n".join([*site.getsitepackages(), str(lessons.PACKAGE.parent)]))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    subprocess.run([python, "-c", "import ipywidgets"], check=True)
    monkeypatch.setattr(sys, "executable", python)
    assert failure(WIDGETS) == "JupyterLab cannot find its widget extension"


@pytest.mark.parametrize(("server_has_widgets", "shown"), [(True, "Widgets work"), (False, "A widget belongs")])
def test_the_first_cell_tries_the_browser(browser, tmp_path, monkeypatch, write_notebook, server_has_widgets, shown):
    if not server_has_widgets:
        disable_widgets(tmp_path, monkeypatch)
    # The kernel's own install stays sound, as when the server runs in another environment.
    cell = "import os; os.environ.pop('JUPYTER_CONFIG_PATH', None)\nfrom irkit.course import doctor\ndoctor()"
    write_notebook(tmp_path / "first.ipynb", cell)
    with jupyterlab(browser, tmp_path) as lab:
        lab.open("first")
        lab.run_all()
        assert lab.cells()[0]["outputs"][0]["text"] == HEALTHY
        assert lab.output(0, 1).inner_text().startswith(shown)
