"""The course as static HTML: a page a lesson, from its saved outputs, an index, and a sheet to print."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from irkit.course import lessons, sheet
from irkit.draw.markup import STYLE
from irkit.support.whole_files import write_whole

COURSE = "irkit: how compilers fold casts"
INDEX, SHEET = "index.html", "sheet.html"
LESSON_LINK = re.compile(r"^(?:\./)?([\w-]+)\.ipynb(?=#|$)")


class Renderer(IPythonRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        """Name the language for the style sheet. nbconvert would print `mlir`, which it cannot highlight, as code."""
        language = info if info and info.isalnum() and info != "mlir" else "text"
        return f'<div class="code {language}">{super().block_code(code, language)}</div>'


def markdown_to_html(source: str) -> str:
    return MarkdownWithMath(renderer=Renderer(escape=False)).render(source)


def title(notebook: Any, name: str) -> str:
    """The first heading, without its Markdown."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1].replace("`", "") if heading else name


def notebook_of(*cells: Any) -> Any:
    return nbformat.v4.new_notebook(cells=list(cells))


class Site:
    """`live` is the address of a live lesson, from a page, with `{}` for the notebook's name."""

    def __init__(self, live: str | None) -> None:
        self.live = live
        self.data = {lessons.name_of(path): path for path in lessons.data_files()}
        self.linked: dict[str, Path] = {}  # The data files that a lesson links to, by the name of their page.
        self.exporter = HTMLExporter(
            template_file="page.html.j2",
            extra_template_paths=[str(Path(__file__).parent)],
            filters={"markdown2html": markdown_to_html},
            exclude_input_prompt=True,
            exclude_output_prompt=True,
        )

    def live_link(self, lesson: Path) -> str | None:
        return self.live and self.live.format(quote(lesson.name))

    def relink(self, address: str) -> str:
        if data := self.data.get(unquote(address).removeprefix("./")):
            page = f"{lessons.name_of(data).replace('/', '-')}.html"
            self.linked[page] = data
            return quote(page)
        return LESSON_LINK.sub(r"\1.html", address)

    def render(self, notebook: Any, **page: object) -> str:
        # With saved widget state nbconvert would choose the live widget, which needs scripts, over its picture.
        notebook.metadata.pop("widgets", None)
        html, _ = self.exporter.from_notebook_node(notebook, {"page": page, "irkit_style": STYLE})
        soup = BeautifulSoup(html, "html.parser")
        for link in soup.select("a[href]"):
            link["href"] = self.relink(str(link["href"]))
        return str(soup)

    def listing(self, data: Path) -> str:
        text = data.read_text(encoding="utf-8", errors="replace")
        cell = nbformat.v4.new_markdown_cell(f"# `{data.name}`\n\n``````{data.suffix[1:]}\n{text}\n``````")
        return self.render(notebook_of(cell), kind="file", title=data.name)

    def pages(self) -> dict[str, str]:
        """Each page's HTML, by file name."""
        originals = {f"{path.stem}.html": path for path in lessons.originals()}
        notebooks = {name: nbformat.read(path, as_version=4) for name, path in originals.items()}
        titles = {name: title(notebook, name) for name, notebook in notebooks.items()}
        links = [None, *titles.items(), None]
        site = {}
        for place, (name, path) in enumerate(originals.items()):
            around = {"previous": links[place], "next": links[place + 2], "live": self.live_link(path)}
            site[name] = self.render(notebooks[name], kind="lesson", title=titles[name], **around)
        if parts := sheet.parts(list(notebooks.values())):
            cells = map(nbformat.v4.new_markdown_cell, parts)
            site[SHEET] = self.render(notebook_of(*cells), kind="sheet", title=COURSE)
            titles[SHEET] = "One page to print: the laws, the types and the checklist"
        site |= {name: self.listing(data) for name, data in list(self.linked.items())}
        start = self.live_link(lessons.originals()[0])
        return site | {INDEX: self.render(notebook_of(), kind="index", title=COURSE, contents=titles, live=start)}


def is_exported(path: Path) -> bool:
    mark = "meta[name=generator][content=irkit]"
    return path.is_file() and BeautifulSoup(path.read_bytes(), "html.parser").select_one(mark) is not None


def plan(folder: Path, live: str | None = None) -> dict[Path, str]:
    """The pages to write. They may replace those of an earlier export, and no other file."""
    lessons.refuse_source(folder)
    with lessons.writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    site = {folder / name: html for name, html in Site(live).pages().items()}
    for path in site:
        if os.path.lexists(path) and not is_exported(path):
            raise FileExistsError(f"{path} is not from an earlier export. Move it, or choose another folder.")
    return site


def write(folder: Path, site: dict[Path, str]) -> Path:
    with lessons.writing_to(folder):
        for path, html in site.items():
            write_whole(path, html)
    return folder / INDEX


def export(folder: Path, live: str | None = None) -> Path:
    """Write the site and return its index."""
    return write(folder, plan(folder, live))
