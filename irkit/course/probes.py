"""Use one part of the install for real: `python -m irkit.course.probes NAME` exits with the reason if it fails."""

import io
import sys
from pathlib import Path

WIDGET_EXTENSION = "@jupyter-widgets/jupyterlab-manager"


def kernel() -> None:
    from jupyter_client.kernelspec import get_kernel_spec
    from jupyter_client.manager import start_new_kernel

    name = f"the kernel in {get_kernel_spec('python3').resource_dir}"
    try:
        # Not in this folder, which may be a checkout, where any Python can import irkit.
        manager, client = start_new_kernel(kernel_name="python3", cwd=sys.prefix)
    except (OSError, RuntimeError) as error:
        sys.exit(f"{name} does not start: {error}")
    try:
        reply = client.execute("import irkit.course", store_history=False, reply=True, timeout=30)["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        sys.exit(f"{name} cannot import irkit: {reply['evalue']}")


def drawing() -> None:
    """Draw a graph as the lessons do, with whichever Graphviz this Python has."""
    from irkit.draw import show_graph

    if "<svg" not in show_graph("func.func @same(%x: f32) -> f32 { return %x : f32 }").html:
        raise RuntimeError("a graph came out without its picture")


def layout() -> None:
    import pygraphviz

    if int(pygraphviz.__version__.split(".")[0]) < 2:
        sys.exit(f"pygraphviz is {pygraphviz.__version__}, and irkit needs 2 or later")
    drawing()


def plots() -> None:
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().imshow([[0, 1], [1, 0]])
    figure.savefig(io.BytesIO(), format="png")


def widgets() -> None:
    import ipywidgets
    from jupyter_core.paths import jupyter_path
    from jupyterlab.commands import get_app_dir
    from jupyterlab_server.config import get_page_config

    ipywidgets.IntSlider()
    folders = jupyter_path("labextensions")
    page = get_page_config(folders, str(Path(get_app_dir(), "settings")))
    scripts = [extension["load"] for extension in page["federated_extensions"] if extension["name"] == WIDGET_EXTENSION]
    if not any(Path(folder, WIDGET_EXTENSION, script).is_file() for folder in folders for script in scripts):
        sys.exit("JupyterLab cannot find its widget extension")
    if any(name.startswith(WIDGET_EXTENSION) for name in page["disabledExtensions"]):
        sys.exit("JupyterLab's widget extension is disabled")


if __name__ == "__main__":
    {probe.__name__: probe for probe in (kernel, layout, plots, widgets)}[sys.argv[1]]()
