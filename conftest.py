"""What the tests and the notebooks share: what nbval compares, the browser and scratch notebooks."""

import os

import nbformat
import pytest
from lab_browser import CHROMIUM, NO_CHROMIUM, chromium, jupyterlab
from nbval.plugin import IPyNbFile

from irkit.widgets.panel import Panel
from irkit.widgets.typed import Typed

os.environ["IRKIT_RECORDED"] = "1"  # Lesson 14 then prints the same with a compiler as without.


def pytest_collectstart(collector):
    # Markup varies with the machine's fonts. Each rich result states its facts in text/plain, which is compared.
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("text/html", "image/svg+xml")


@pytest.fixture(autouse=True)
def raise_widget_errors(monkeypatch):
    monkeypatch.setattr(Panel, "raise_errors", True)
    monkeypatch.setattr(Typed, "_by_key", {})  # No test's boxes inherit another's texts.


# Playwright holds the thread's event loop while it runs, so it lives no longer than a module.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip(NO_CHROMIUM)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(browser):
    """Real JupyterLab on a scratch copy of notebooks/: see tools/lab_browser.py."""
    with jupyterlab(browser) as lab:
        yield lab


@pytest.fixture
def write_notebook():
    """Write a notebook from nbformat cells, and from strings, which become code cells."""

    def write(path, *cells):
        cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
        return path

    return write
