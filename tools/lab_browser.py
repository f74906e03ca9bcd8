"""Drive a real JupyterLab in Chromium, for tests, screenshots, saved pictures and benchmarks.

with chromium() as browser, jupyterlab(browser) as lab:
    lab.open("04_bug_transpose_cast")
    lab.run_all()
    lab.page.get_by_role("button", name="Reset").click()
    lab.settle()

Each server has its own port, settings and copy of the notebooks, so several can run at once.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, ElementHandle, Page, sync_playwright

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"
CHROMIUM = shutil.which(os.environ.get("IRKIT_CHROMIUM", "chromium"))
NO_CHROMIUM = "no browser: put chromium on PATH, or set IRKIT_CHROMIUM to Chrome's or Chromium's executable"
PATIENCE_S = 120

SETTINGS = {
    # By default JupyterLab draws only the cells in view.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
    "docmanager-extension/plugin": {"autosave": False},
}


class Lab:
    """One JupyterLab tab, with one notebook open at a time. `page` is Playwright's page."""

    def __init__(self, page: Page, folder: Path) -> None:
        self.page = page
        self.folder = folder

    def open(self, name: str) -> None:
        """Show a notebook of `folder` as it was saved, with a new kernel."""
        path = self.folder / Path(name).with_suffix(".ipynb")
        self.page.evaluate(
            """async path => {
                if (window.panel) {
                    await panel.sessionContext.shutdown();
                    panel.dispose();
                }
                window.panel = await jupyterapp.commands.execute("docmanager:open", {path, kernel: {name: "python3"}});
            }""",
            path.resolve(strict=True).relative_to(self.folder).as_posix(),
        )
        self.page.wait_for_function("panel.isRevealed && panel.sessionContext.session?.kernel?.status === 'idle'")

    def run_all(self) -> None:
        """Run All, which stops at a cell that raises, and wait until every output is drawn."""
        self.page.evaluate(
            """() => {
                window.finished = false;
                jupyterapp.commands.execute("notebook:run-all-cells").finally(() => { window.finished = true; });
            }"""
        )
        self.page.wait_for_function("finished")
        self.settle()

    def settle(self) -> None:
        """Wait until the kernel is idle, the widgets are drawn and the notebook has stopped changing."""
        self.page.evaluate(
            """() => {
                window.changedAt = performance.now();
                window.watcher?.disconnect();
                window.watcher = new MutationObserver(() => { changedAt = performance.now(); });
                watcher.observe(panel.content.node, {subtree: true, childList: true, characterData: true});
            }"""
        )
        self.page.wait_for_function(
            """() => panel.sessionContext.session.kernel.status === "idle"
                && performance.now() - changedAt > 300
                && [...panel.node.querySelectorAll(".jp-OutputArea-output")]
                    .every(output => output.textContent !== "Loading widget...")
                && [...panel.node.querySelectorAll("img")].every(image => image.complete)""",
            polling=50,
        )

    def set_theme(self, *, dark: bool) -> None:
        theme = "JupyterLab Dark" if dark else "JupyterLab Light"
        self.page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", theme)
        self.page.wait_for_function("theme => document.body.dataset.jpThemeName === theme", arg=theme)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def cells(self) -> list[dict]:
        """The cells with their present outputs, in the notebook file's format."""
        return self.page.evaluate("panel.model.toJSON().cells")

    def errors(self) -> list[str]:
        """One line for each cell that raised without the tag `raises-exception`."""
        return [
            f"cell {number}: {output['ename']}: {output['evalue']}"
            for number, cell in enumerate(self.cells(), start=1)
            for output in cell.get("outputs", [])
            if output["output_type"] == "error" and "raises-exception" not in cell["metadata"].get("tags", [])
        ]

    def output(self, cell: int, index: int = 0) -> ElementHandle:
        """The element that shows an output. Cells count from 0, Markdown cells included."""
        return self.page.evaluate_handle(
            """([cell, index]) =>
                panel.content.widgets[cell].outputArea.widgets[index].node.querySelector(".jp-OutputArea-output")""",
            [cell, index],
        ).as_element()

    def screens(self) -> Iterator[bytes]:
        """A PNG of the window at each screenful of the notebook, from the top, with a little overlap."""
        scroller = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        # JupyterLab lets the last cell scroll to the top, so the cells end well before the scrolling does.
        height = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-viewport").bounding_box()["height"]
        for top in range(0, int(height), int(scroller.bounding_box()["height"]) - 60):
            scroller.evaluate("(node, top) => { node.scrollTop = top; }", top)
            yield self.page.screenshot()


@contextmanager
def chromium() -> Iterator[Browser]:
    if CHROMIUM is None:
        sys.exit(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def server(command: list[str], home: Path) -> Iterator[str]:
    """Run a command that starts JupyterLab, with all of Jupyter's state in `home`. Gives its address with the token."""
    for plugin, values in SETTINGS.items():
        file = home / "config/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values), encoding="utf-8")
    folders = {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.extension_manager=readonly", "--ServerApp.jpserver_extensions=jupyter_lsp=False"),
    ]
    log = home / "server.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(
            [*command, *options], env=os.environ | folders, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
        )
    try:
        deadline = time.monotonic() + PATIENCE_S
        while b"is running at" not in log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.05)
        info = json.loads(next(home.glob("runtime/jpserver-*.json")).read_bytes())
        yield f"{info['url']}?token={info['token']}"
    finally:
        process.terminate()
        process.wait()


@contextmanager
def tab(browser: Browser, url: str) -> Iterator[Page]:
    """JupyterLab at `url`, loaded, in a window the size of a small laptop's screen."""
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(PATIENCE_S * 1000)
        page.goto(url)
        page.wait_for_function("window.jupyterapp !== undefined")
        page.evaluate("jupyterapp.restored.then(() => {})")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        yield page


@contextmanager
def jupyterlab(browser: Browser, notebooks: Path = NOTEBOOKS) -> Iterator[Lab]:
    """JupyterLab in the light theme, on a scratch copy of the notebooks in a folder."""
    with tempfile.TemporaryDirectory(prefix="irkit-lab-") as scratch:
        home = Path(scratch).resolve()
        folder = home / "notebooks"
        folder.mkdir()
        for notebook in notebooks.glob("*.ipynb"):
            shutil.copyfile(notebook, folder / notebook.name)
        for data in NOTEBOOKS.glob("[!._]*/") if notebooks.resolve() == NOTEBOOKS else ():
            if data.is_dir():
                shutil.copytree(data, folder / data.name)
        with server([sys.executable, "-m", "jupyterlab", str(folder)], home) as url, tab(browser, url) as page:
            yield Lab(page, folder)


def find_notebook(name: str) -> Path:
    """A notebook's path, or the lesson whose name starts with `name`, such as `04`."""
    if Path(name).is_file():
        return Path(name)
    matches = [path for path in NOTEBOOKS.glob("*.ipynb") if path.name.startswith(name)]
    if len(matches) != 1:
        sys.exit(f"{name}: not a file, and the start of {len(matches)} names in {NOTEBOOKS}")
    return matches[0]
