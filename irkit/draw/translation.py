"""A rule in Python beside the same rule in C++, statement against statement."""

import inspect
import re
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent

from irkit.draw.markup import Rich, banner, escape

METHOD = re.compile(r"^( *)LogicalResult matchAndRewrite.*?(?=^\1\})", re.MULTILINE | re.DOTALL)


def _statements(code: str, comment: str) -> list[str]:
    """A line with a bracket still open goes on in the next."""
    statements: list[str] = []
    for line in dedent(code).splitlines():
        if statements and statements[-1].count("(") > statements[-1].count(")"):
            statements[-1] += f" {line.strip()}"
        elif line.strip() and not line.strip().startswith(comment):
            statements.append(line)
    return statements


def _cell(statement: str) -> str:
    indent = len(statement) - len(statement.lstrip())
    style = f"font:12.5px/1.45 var(--mono);padding-left:{indent + 4}ch;text-indent:-4ch"
    return f'<td style="vertical-align:top;text-align:left"><div style="{style}">{escape(statement.strip())}</div></td>'


def line_against_line(rule: Callable[..., object], file: str) -> Rich:
    """`rule` beside the `matchAndRewrite` in a C++ file."""
    method = METHOD.search(Path(file).read_text(encoding="utf-8-sig", errors="replace"))
    if method is None:
        return banner("warn", "Nothing to compare.", f"{file} has no `LogicalResult matchAndRewrite`.")
    pairs = list(zip_longest(_statements(inspect.getsource(rule), "#"), _statements(method[0], "//"), fillvalue=""))
    rows = "".join(f'<tr style="border-top:1px solid var(--line)">{_cell(a)}{_cell(b)}</tr>' for a, b in pairs)
    head = "".join(f'<th style="width:50%;text-align:left">{escape(title)}</th>' for title in ("Python", file))
    table = f'<table style="width:100%"><tr>{head}</tr>{rows}</table>'
    return Rich(table, "\n".join(f"{a}\n  | {b}" for a, b in pairs))
