"""The course as static HTML: a page a lesson, from its saved outputs, and an index."""

import re
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from irkit.course import lessons
from irkit.support.whole_files import write_whole

COURSE = "irkit: how compilers fold casts"
INDEX = "index.html"
LESSON_LINK = re.compile(r"^(?:\./)?([\w-]+)\.ipynb(?=#|$)")


def title(notebook: Any, name: str) -> str:
    """The first heading, without its Markdown."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1].replace("`", "") if heading else name


def render(exporter: HTMLExporter, notebook: Any, **page: object) -> str:
    # With saved widget state nbconvert would choose the live widget, which needs scripts, over its picture.
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            # nbconvert prints the name of a language that it cannot highlight as the block's first line.
            cell.source = cell.source.replace("```mlir", "```text")
    html, _ = exporter.from_notebook_node(notebook, {"page": page})
    soup = BeautifulSoup(html, "html.parser")
    for link in soup.select("a[href]"):
        link["href"] = LESSON_LINK.sub(r"\1.html", str(link["href"]))
    return str(soup)


def pages() -> dict[str, str]:
    """Each page's HTML, by file name."""
    exporter = HTMLExporter(
        template_file="page.html.j2",
        extra_template_paths=[str(Path(__file__).parent)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    notebooks = {f"{path.stem}.html": nbformat.read(path, as_version=4) for path in lessons.originals()}
    titles = {name: title(notebook, name) for name, notebook in notebooks.items()}
    links = [None, *titles.items(), None]
    site = {
        name: render(exporter, notebook, title=titles[name], previous=links[place], next=links[place + 2])
        for place, (name, notebook) in enumerate(notebooks.items())
    }
    return site | {INDEX: render(exporter, nbformat.v4.new_notebook(), title=COURSE, contents=titles)}


def is_exported(path: Path) -> bool:
    return BeautifulSoup(path.read_bytes(), "html.parser").select_one("meta[name=generator][content=irkit]") is not None


def export(folder: Path) -> Path:
    """Write the site and return its index. It replaces pages of an earlier export, and no other file."""
    site = {folder / name: html for name, html in pages().items()}
    for path in site:
        if path.exists() and not is_exported(path):
            raise FileExistsError(f"{path} is not from an earlier export. Move it, or choose another folder.")
    with lessons.writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path, html in site.items():
            write_whole(path, html)
    return folder / INDEX
