"""Run notebooks in JupyterLab and save them in place, with outputs that read well without a kernel.

The same sources give the same bytes. A notebook with a cell that raises is left as it was.
"""

import argparse
import base64
import hashlib
import html
import io
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import nbformat
from lab_browser import NOTEBOOKS, Lab, chromium, find_notebook, jupyterlab
from PIL import Image, ImageChops

WIDGET = "application/vnd.jupyter.widget-view+json"
# Beside the file browser this leaves an output about 900 pixels. A picture must fit the window to be taken whole.
WINDOW = {"width": 1320, "height": 3000}
KERNEL = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
ANSWER = "answer"  # The tag of a cell whose output answers the question above it.
MARKUP = """node => [...node.querySelectorAll(".irkit:not(.irkit .irkit)")]
    .filter(part => part.checkVisibility()).map(part => part.outerHTML).join("")"""


def needs_picture(data: dict) -> bool:
    """A widget needs its kernel, and JupyterLab strips SVG from a notebook that it has not run."""
    return WIDGET in data or "image/svg+xml" in data or "<svg" in "".join(data.get("text/html", ""))


def shrink(screenshot: bytes) -> str:
    """The screenshot without its blank right margin, in 256 colours, as base64."""
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    _, _, right, _ = ImageChops.invert(image).getbbox() or (0, 0, 1, 1)
    image = image.crop((0, 0, min(right + 4, image.width), image.height))
    png = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(png, "PNG", optimize=True)
    return base64.b64encode(png.getvalue()).decode()


def saved_output(lab: Lab, cell: int, index: int, output: dict) -> nbformat.NotebookNode:
    data = output.get("data", {})
    if needs_picture(data):
        # The picture takes the live form's place. Left beside it, JupyterLab would prefer HTML with its SVG stripped,
        # and in a trusted notebook a widget's view, which then reads "model not found".
        element = lab.output(cell, index)
        picture = shrink(element.screenshot(animations="disabled"))
        output["data"] = {"image/png": picture, "text/plain": data.get("text/plain", "")}
        # JupyterLab ignores this. The static pages show it, since real text can be read on a phone.
        output["metadata"] = {"irkit": {"html": element.evaluate(MARKUP), "widget": WIDGET in data}}
    if output["output_type"] == "error":
        # The frames name this machine's paths.
        output["traceback"] = [f"{output['ename']}: {output['evalue']}"]
    return nbformat.from_dict(output)


def fold_away(output: nbformat.NotebookNode) -> None:
    """Put an answer behind a click, so that a reader of the saved lesson meets the question first."""

    def folded(body: str) -> str:
        return f"<details><summary>The saved output. Answer the question before you open it.</summary>{body}</details>"

    text = output.data["text/plain"]
    if picture := output.data.get("image/png"):
        body = f'<img src="data:image/png;base64,{picture}" alt="{html.escape(text)}">'
    else:
        body = output.data.get("text/html", f"<pre>{html.escape(text)}</pre>")
    output.data = {"text/html": folded(body), "text/plain": text}
    if kept := output.metadata.get("irkit"):
        kept["html"] = folded(kept["html"])


def name_cells(notebook: nbformat.NotebookNode) -> None:
    """Derive each id from the cell's text, so that an id changes only with its cell."""
    seen = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]


def refresh(lab: Lab, path: Path) -> list[str]:
    """Rewrite the notebook at `path`, or leave it alone and return the reasons."""
    copy = shutil.copyfile(path, lab.folder / path.name)
    try:
        notebook = nbformat.read(copy, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        return [str(error)]
    lab.page.set_viewport_size(WINDOW)
    lab.open(path.name)
    lab.run_all()
    if errors := lab.errors():
        return errors
    for number, (cell, ran) in enumerate(zip(notebook.cells, lab.cells(), strict=True)):
        for volatile in ("execution", "collapsed", "scrolled", "trusted"):
            cell.metadata.pop(volatile, None)
        if cell.cell_type == "code":
            cell.execution_count = ran["execution_count"]
            cell.outputs = [saved_output(lab, number, index, output) for index, output in enumerate(ran["outputs"])]
            if ANSWER in cell.metadata.get("tags", []):
                for output in cell.outputs:
                    fold_away(output)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(KERNEL)
    notebook.nbformat_minor = 5
    name_cells(notebook)
    if path.read_bytes() != copy.read_bytes():
        return ["it was edited while it ran"]
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=find_notebook, help="paths or starts of names (default: all)")
    paths = parser.parse_args().notebooks or sorted(NOTEBOOKS.glob("*.ipynb"))

    os.environ["IRKIT_RECORDED"] = "1"  # As under nbval.
    failed = False
    with chromium() as browser, jupyterlab(browser) as lab:
        for path in paths:
            if errors := refresh(lab, path):
                failed = True
                print(f"{path.name}: not saved: {'; '.join(errors)}", file=sys.stderr)
            else:
                print(f"{path.name}: {path.stat().st_size // 1000} kB")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
