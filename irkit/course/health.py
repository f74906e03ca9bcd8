"""The set-up check behind `irkit doctor` and the first cell of the course."""

import sys
from dataclasses import dataclass
from pathlib import Path

from irkit.support.words import shell_word

TIMEOUT_S = 120
IN_BROWSER = sys.platform == "emscripten"


@dataclass(frozen=True)
class Check:
    """What to try, and the cure: packages to install again, and what to do if that is not enough."""

    title: str
    probe: str
    packages: tuple[str, ...]
    otherwise: str


WIDGETS = Check(
    "Widget extension",
    "widgets",
    ("ipywidgets", "jupyterlab-widgets"),
    "If it is disabled, remove it from disabledExtensions in Jupyter's labconfig/page_config.json.",
)
LAYOUT = Check("Graph layout", "layout", ("pygraphviz", "graphviz"), "Graphviz itself comes with pygraphviz 2.")
CHECKS = (
    Check("Kernel", "kernel", ("ipykernel",), "If the kernel's folder belongs to another Python, move it away."),
    LAYOUT,
    Check("Plots", "plots", ("matplotlib",), "If the message names MPLBACKEND or a backend, unset that variable."),
    WIDGETS,
)


def reinstall(packages: tuple[str, ...]) -> str:
    """The command that installs packages again. The environment that run.py makes has no pip."""
    runner = Path(sys.prefix).parent / "run.py"
    if runner.is_file():
        options = " ".join(f"--reinstall-package {name}" for name in packages)
        return f"python {shell_word(runner)} {options} irkit doctor"
    return f"{shell_word(sys.executable)} -m pip install --upgrade --force-reinstall {' '.join(packages)}"


def cure(check: Check) -> list[str]:
    if IN_BROWSER:
        return ["Fix: reload the page. If that does not help, tell whoever gave you the link."]
    return [f"Fix: {reinstall(check.packages)}", check.otherwise]


@dataclass(frozen=True, repr=False)
class Checkup:
    """Why each failed check failed. When all is well, the text is the same on every machine."""

    failures: dict[Check, str]
    checks: tuple[Check, ...] = CHECKS

    def __repr__(self) -> str:
        lines = []
        for check in self.checks:
            if check in self.failures:
                lines.append(f"FAILED  {check.title}: {self.failures[check]}")
                lines += (f"        {line}" for line in cure(check))
            else:
                lines.append(f"ok      {check.title}")
        if self.failures:
            lines.append("Not ready yet. After a fix, start JupyterLab again.")
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        """The last check is a live widget, for only the browser knows whether it can draw one."""
        print(self)
        if self.failures:
            return
        from IPython.display import display
        from ipywidgets import HTML

        proof = HTML("<b>Widgets work in this browser. You are ready.</b>")
        # A browser without the extension shows the plain text in the widget's place.
        advice = "A widget belongs here. Run this cell. If this text stays, install jupyterlab_widgets on the server."
        display(proof._repr_mimebundle_() | {"text/plain": advice}, raw=True)


def failure(check: Check) -> str | None:
    """Probe in a process of its own, since a broken native library can crash whoever loads it."""
    import subprocess

    command = [sys.executable, "-X", "utf8", "-m", "irkit.course.probes", check.probe]
    try:
        probe = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {TIMEOUT_S} seconds"
    if probe.returncode == 0:
        return None
    return probe.stderr.strip().rpartition("\n")[2] or f"it crashed with status {probe.returncode}"


def check_in_browser() -> Checkup:
    """Pyodide has no threads or processes, its kernel is the one that runs this, and its maps need no matplotlib."""
    from irkit.course.probes import drawing

    try:
        drawing()
    except Exception as error:
        return Checkup({LAYOUT: str(error) or repr(error)}, checks=(LAYOUT,))
    return Checkup({}, checks=(LAYOUT,))


def doctor() -> Checkup:
    """Start a kernel, lay out a graph, draw a plot and look for the widget extension."""
    if IN_BROWSER:
        return check_in_browser()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool:
        return Checkup({check: why for check, why in zip(CHECKS, pool.map(failure, CHECKS), strict=True) if why})
