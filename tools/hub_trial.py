"""Have a class run one lesson at once on a real JupyterHub, and report the memory that a learner needs.

The hub listens on loopback only, has a random password and ends with the trial. It needs Linux, the dependency group
`hub`, and JupyterHub's proxy on PATH: npm install -g configurable-http-proxy
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import statistics
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
import requests
import websocket
from jupyter_client.session import Session
from lab_browser import find_notebook

PATIENCE_S = 300
MB = 1e6

# The lines that docs/instructors.md adds to a hub.
COURSE = {
    "cmd": ["sh", "-c", 'irkit lab --copy-only; exec jupyterhub-singleuser "$@"', "sh"],
    "args": ["--ServerApp.contents_manager_class=irkit.course.reopening.ContentsManager"],
    "default_url": "/lab/tree/irkit-course/00_start_here.ipynb",
}


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


def wait_until(ready: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}.")
        time.sleep(0.5)


@contextmanager
def hub(folder: Path, names: list[str], password: str) -> Iterator[tuple[str, psutil.Process]]:
    """A running hub's address and process. Every learner's server runs as us, with a home of its own in `folder`."""
    url = free_address()
    config = {
        "JupyterHub": {
            "bind_url": url,
            "hub_bind_url": free_address(),
            "authenticator_class": "shared-password",
            "spawner_class": "simple",
        },
        "ConfigurableHTTPProxy": {"api_url": free_address()},
        "Authenticator": {"allowed_users": names},
        "SharedPasswordAuthenticator": {"user_password": password},
        "SimpleLocalProcessSpawner": {"home_dir_template": f"{folder}/{{username}}"},
        "Spawner": COURSE | {"args": [*COURSE["args"], "--allow-root"], "http_timeout": PATIENCE_S},
    }
    (folder / "hub.json").write_text(json.dumps(config))
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    log = folder / "hub.log"
    with log.open("wb") as stream:
        command = [sys.executable, "-m", "jupyterhub", "--config=hub.json"]
        process = psutil.Popen(command, cwd=folder, env=os.environ | {"PATH": path}, stdout=stream, stderr=stream)
    try:
        wait_until(lambda: process.poll() is not None or b"JupyterHub is now running" in log.read_bytes(), "the hub")
        if process.poll() is not None:
            sys.exit(f"The hub did not start:\n{log.read_text()}")
        yield url, process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()  # The hub stops its proxy and the learners' servers.
        process.wait()


class Learner:
    """Logs in and starts a server, then talks to a kernel as the browser would."""

    def __init__(self, url: str, name: str, password: str) -> None:
        self.url, self.name = url, name
        self.http = requests.Session()
        login = {"auth": {"username": name, "password": password}}
        self.http.headers["Authorization"] = "token " + self.post(f"hub/api/users/{name}/tokens", login).json()["token"]
        self.post(f"hub/api/users/{name}/server", {})
        wait_until(lambda: self.http.get(f"{url}/hub/api/user", timeout=PATIENCE_S).json()["server"], name)

    def post(self, path: str, body: dict) -> requests.Response:
        response = self.http.post(f"{self.url}/{path}", json=body, timeout=PATIENCE_S)
        response.raise_for_status()
        return response

    def run(self, cells: list[nbformat.NotebookNode]) -> float:
        """Start a kernel and run the cells, leaving it alive. Returns the seconds that this took."""
        start = time.monotonic()
        kernels = f"user/{self.name}/api/kernels"
        address = f"ws{self.url.removeprefix('http')}/{kernels}/{self.post(kernels, {}).json()['id']}/channels"
        header = {"Authorization": self.http.headers["Authorization"]}
        session = Session()
        with closing(websocket.create_connection(address, PATIENCE_S, header=header)) as channels:
            for cell in cells:
                request = session.msg("execute_request", {"code": cell.source, "silent": False})
                channels.send(json.dumps(request | {"channel": "shell"}, default=str))
                # Binary frames carry widgets' buffers.
                messages = (json.loads(frame) for frame in iter(channels.recv, "") if isinstance(frame, str))
                reply = next(message["content"] for message in messages if message["msg_type"] == "execute_reply")
                if reply["status"] != "ok" and "raises-exception" not in cell.metadata.get("tags", []):
                    sys.exit(f"{self.name}: {reply['ename']}: {reply['evalue']}, in the cell\n{cell.source}")
        return time.monotonic() - start


def memory(root: psutil.Process, kind: str) -> float:
    """The `rss` or `pss` of a process and all below it, in MB."""
    total = 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += getattr(process.memory_full_info() if kind == "pss" else process.memory_info(), kind)
    return total / MB


def spread(values: list[float]) -> str:
    return f"median {statistics.median(values):.0f}, most {max(values):.0f}"


def trial(lesson: Path, count: int) -> None:
    cells = [cell for cell in nbformat.read(lesson, as_version=4).cells if cell.cell_type == "code"]
    names = [f"learner{number}" for number in range(count)]
    password = secrets.token_urlsafe()
    with (
        tempfile.TemporaryDirectory(prefix="irkit-hub-") as scratch,
        ThreadPoolExecutor(count) as pool,
        hub(Path(scratch), names, password) as (url, process),
    ):
        guess = {"auth": {"username": names[0], "password": "not the password"}}
        if requests.post(f"{url}/hub/api/users/{names[0]}/tokens", json=guess, timeout=PATIENCE_S).status_code != 403:
            sys.exit("The hub did not refuse a wrong password.")
        learners = list(pool.map(lambda name: Learner(url, name, password), names))
        servers = [child for child in process.children() if "JUPYTERHUB_USER" in child.environ()]
        runs = [pool.submit(learner.run, cells) for learner in learners]
        peaks = [0.0] * count
        busy = True
        while busy:
            busy = bool(wait(runs, timeout=0.5).not_done)
            peaks = [max(peak, memory(server, "rss")) for peak, server in zip(peaks, servers, strict=True)]
        seconds = [run.result() for run in runs]
        kernels = [max(memory(child, "rss") for child in server.children()) for server in servers]
        print(f"{count} learners ran {lesson.name} at once on {os.cpu_count()} cores. A wrong password was refused.")
        print(f"Seconds to start a kernel and run all:       {spread(seconds)}")
        print(f"MB a kernel at the end (RSS):                {spread(kernels)}")
        print(f"MB a learner, with server, at peak (RSS):    {spread(peaks)}")
        print(f"MB a learner at the end, shared pages split: {spread([memory(server, 'pss') for server in servers])}")
        print(f"MB in all at the end, hub included (PSS):    {memory(process, 'pss'):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", type=find_notebook, help="a path, or the start of a lesson's name")
    parser.add_argument("--learners", type=int, default=20, choices=range(1, 101), metavar="N", help="default: 20")
    args = parser.parse_args()
    if not shutil.which("configurable-http-proxy"):
        parser.error("JupyterHub's proxy is missing: npm install -g configurable-http-proxy")
    trial(args.lesson, args.learners)


if __name__ == "__main__":
    main()
