"""One page to print, cut from the lessons so that it cannot disagree with them."""

import re
from typing import Any

# For each part of the sheet, the lessons' sections that it quotes, and how each quoted block begins.
PARTS = {
    "The five laws": {"The five laws": r""},
    "Types": {
        "A type is a set": r"\||The list of sizes",
        "A grid in a line": r"The \*\*stride|MLIR's view|```|    |An offset",
    },
    "Reviewing a cast fold": {"A checklist for reviewing a cast fold": r"\|"},
}


def blocks_under(heading: str, notebooks: list[Any]) -> list[str]:
    """The paragraphs, lists, tables and fenced blocks of a section."""
    for notebook in notebooks:
        prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        if section := re.search(rf"^## {re.escape(heading)}\n(.*?)(?=^## |\Z)", prose, re.MULTILINE | re.DOTALL):
            return re.findall(r"^```(?s:.*?)^```|(?:.+\n?)+", section[1], re.MULTILINE)
    return []


def parts(notebooks: list[Any]) -> list[str]:
    """The Markdown of each part that the notebooks have."""
    found = []
    for title, sections in PARTS.items():
        quoted = [
            block
            for heading, start in sections.items()
            for block in blocks_under(heading, notebooks)
            if re.match(start, block)
        ]
        if quoted:
            found.append("\n\n".join([f"## {title}", *quoted]))
    return found
