"""What the tests and the notebooks share: the browser, and what nbval compares."""

import pytest
from lab_browser import CHROMIUM, NO_CHROMIUM, chromium, jupyterlab
from nbval.plugin import IPyNbFile


def pytest_collectstart(collector):
    # Markup varies with the machine's fonts. Each rich result states its facts in text/plain, which is compared.
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("text/html", "image/svg+xml")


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
