"""Drive the live site in Chromium, for tools/live_trial.py and the benchmark.

with serve(folder) as server, chromium() as browser, visitor(browser, server) as context:
    lab = LiveLab.visit(context, server.lesson("04_bug_transpose_cast.ipynb"))
    lab.run_all()
"""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab_browser import PATIENCE_S, Lab
from playwright.sync_api import Browser, BrowserContext, expect

from irkit.course.live.site import LESSON_URL

SUB_PATH = "/some/course/"
# The same server under a name, by way of the proxy. Browsers withhold some features from plain HTTP outside localhost.
ROOM = "http://room.test"
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Handler(SimpleHTTPRequestHandler):
    """The plainest of static servers: a sub-path, no compression, no special header, and few types of file.

    It is also the browser's proxy for every other host, and refuses each such request.
    """

    def do_GET(self):
        self.path = self.path.removeprefix(ROOM)
        if not self.path.startswith("/"):
            self.do_CONNECT()
        elif self.path.startswith(SUB_PATH):
            super().do_GET()
        else:
            self.send_error(404)

    def do_CONNECT(self):
        self.send_error(403)

    def do_POST(self):
        self.send_error(405) if self.path.startswith("/") else self.do_CONNECT()

    def translate_path(self, path):
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]))

    def guess_type(self, path):
        return TYPES.get(Path(path).suffix, "application/octet-stream")

    def copyfile(self, source, outputfile):
        self.server.sizes.append(outputfile.write(source.read()))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + SUB_PATH
        self.other_hosts: list[str] = []
        self.sizes: list[int] = []  # Of each file sent.

    def lesson(self, name: str) -> str:
        return self.url + LESSON_URL.format(name)

    def note(self, url: str) -> None:
        """Told of what pages and their workers ask for. The proxy also sees Chromium's own calls home."""
        if not url.removeprefix("blob:").startswith((f"{self.origin}/", f"{ROOM}/", "data:")):
            self.other_hosts.append(url)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # A closed tab hangs up.
            super().handle_error(request, client_address)


def export(folder: Path) -> None:
    command = [sys.executable, "-c", "import sys, irkit.cli.main as cli; sys.exit(cli.main())"]
    if subprocess.run([*command, "export", folder, "--live"], stdout=sys.stderr).returncode:
        sys.exit("The live site could not be built.")


@contextmanager
def serve(folder: Path) -> Iterator[Server]:
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def visitor(browser: Browser, server: Server) -> Iterator[BrowserContext]:
    """A browser profile with an empty cache and no saved work, which can reach no host but `server`."""
    proxy = {"server": server.origin, "bypass": server.origin.removeprefix("http://")}
    with browser.new_context(viewport={"width": 1366, "height": 768}, proxy=proxy) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        context.on("request", lambda request: server.note(request.url))
        yield context


def plain_text(cell: dict) -> str:
    """What a cell printed, showed and raised."""
    parts = (
        output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue", "")
        for output in cell.get("outputs", [])
    )
    return "".join(map("".join, parts))


class LiveLab(Lab):
    """One tab of the live site. Its files are in the browser, so it has no folder."""

    @classmethod
    def visit(cls, context: BrowserContext, url: str) -> "LiveLab":
        lab = cls(context.new_page(), folder=None)
        lab.page.goto(url)
        lab.wait_for_lesson()
        return lab

    def wait_for_lesson(self) -> None:
        self.page.wait_for_function(
            """() => {
                window.panel = window.jupyterapp?.shell.currentWidget;
                return panel?.isRevealed && panel.sessionContext?.session?.kernel?.status === "idle";
            }""",
            polling=50,
        )

    def open(self, name: str) -> None:
        self.page.evaluate("async () => { await panel.sessionContext.shutdown(); panel.dispose(); }")
        self.page.evaluate("async path => { await jupyterapp.commands.execute('docmanager:open', {path}); }", name)
        self.wait_for_lesson()

    def find_cell(self, text: str) -> int:
        """The number of the first code cell with `text` in it."""
        return next(n for n, cell in enumerate(self.cells()) if cell["cell_type"] == "code" and text in cell["source"])

    def said(self, number: int) -> str:
        return plain_text(self.cells()[number])

    def start_cell(self, number: int, source: str | None = None) -> None:
        """Start one cell, with a new text if one is given. Cells count from 0, Markdown cells included."""
        self.page.evaluate(
            """async ([number, source]) => {
                if (source !== null) panel.model.cells.get(number).sharedModel.setSource(source);
                panel.content.deselectAll();
                panel.content.activeCellIndex = number;
                window.finished = false;
                jupyterapp.commands.execute("notebook:run-cell").finally(() => { window.finished = true; });
            }""",
            [number, source],
        )

    def run_cell(self, number: int, source: str | None = None) -> None:
        self.start_cell(number, source)
        self.page.wait_for_function("finished", polling=20)

    def move_a_slider(self) -> bool:
        """Whether the notebook has one. If so, an arrow key on it must change what its panel shows."""
        movable = "xpath=.//*[@role='slider' and @aria-valuemin != @aria-valuemax] >> visible=true"
        panel = self.page.locator(".irkit-panel").filter(has=self.page.locator(movable)).first
        if not panel.count():
            return False
        screen, handle = panel.locator(".irkit").last, panel.locator(movable).first
        before = screen.text_content()
        at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
        handle.press("ArrowLeft" if at_end else "ArrowRight")
        expect(screen).not_to_have_text(before, timeout=PATIENCE_S * 1000)
        return True
