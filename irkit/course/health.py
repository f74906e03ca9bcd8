"""The set-up check behind `irkit doctor` and the first cell of the course."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 120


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
CHECKS = (
    Check("Kernel", "kernel", ("ipykernel",), "If the kernel's folder belongs to another Python, move it away."),
    Check("Graph layout", "layout", ("pygraphviz", "graphviz"), "Graphviz itself comes with pygraphviz 2."),
    Check("Plots", "plots", ("matplotlib",), "If the message names MPLBACKEND or a backend, unset that variable."),
    WIDGETS,
)


def reinstall(packages: tuple[str, ...]) -> str:
    """The command that installs packages again. The environment that run.py makes has no pip."""
    runner = Path(sys.prefix).parent / "run.py"
    if runner.is_file():
        return f'python "{runner}" {" ".join(f"--reinstall-package {name}" for name in packages)} irkit doctor'
    return f'"{sys.executable}" -m pip install --upgrade --force-reinstall {" ".join(packages)}'


@dataclass(frozen=True, repr=False)
class Report:
    """Why each failed check failed. When all is well, the text is the same on every machine."""

    failures: dict[Check, str]

    def __repr__(self) -> str:
        lines = []
        for check in CHECKS:
            if check in self.failures:
                lines.append(f"FAILED  {check.title}: {self.failures[check]}")
                lines.append(f"        Fix: {reinstall(check.packages)}")
                lines.append(f"        {check.otherwise}")
            else:
                lines.append(f"ok      {check.title}")
        if self.failures:
            lines.append("After a fix, start JupyterLab again.")
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        """Add a live widget, for only the browser knows whether the server that it talks to can draw one."""
        print(self)
        if WIDGETS in self.failures:
            return
        from IPython.display import display
        from ipywidgets import HTML

        proof = HTML("<b>Widgets work in this browser. You are ready.</b>")
        # A browser without the extension shows the plain text in the widget's place.
        advice = "A widget belongs here. If a live notebook shows this text, install jupyterlab_widgets on its server."
        display(proof._repr_mimebundle_() | {"text/plain": advice}, raw=True)


def failure(check: Check) -> str | None:
    """Probe in a process of its own, since a broken native library can crash whoever loads it."""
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


def doctor() -> Report:
    """Start a kernel, lay out a graph, draw a plot and look for the widget extension."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool:
        return Report({check: why for check, why in zip(CHECKS, pool.map(failure, CHECKS), strict=True) if why})
