"""The pieces of HTML that every picture is built from. Text goes in through `escape` or `prose`, and stays text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape as escape
from importlib.resources import files

STYLE = f"<style>{files('irkit.draw').joinpath('style.css').read_text(encoding='utf-8')}</style>"
SHAPED_TYPE = r"\b(?:tensor|memref)<[^<>]*(?:<(?:->|[^<>])*>[^<>]*)?>"
# JupyterLab takes a key on any control as a command: `x` cuts the cell. Only save, run and Escape may reach it.
KEEP_KEYS = (
    "const key = event.key, command = event.ctrlKey || event.metaKey;"
    "if (!(key == 'Escape' || command && key == 's' || event.shiftKey && key == 'Enter')) event.stopPropagation()"
)
SIGNS = {"good": "\N{CHECK MARK} ", "bad": "\N{BALLOT X} "}


def prose(text: str) -> str:
    """A sentence, in which `backticks` mark code. A type is code anyway, and keeps its quotes on its line."""
    parts = re.split(rf"`([^`]+)`|('{SHAPED_TYPE}'|{SHAPED_TYPE})", text)
    return "".join(f"<code>{escape(part)}</code>" if n % 3 else escape(part) for n, part in enumerate(parts) if part)


def frame(body: str) -> str:
    """The last two classes keep MathJax away from a `$`. A byte that was not UTF-8 cannot be sent, and becomes `?`."""
    body = body.encode(errors="replace").decode()
    return f'<div class="irkit tex2jax_ignore mathjax_ignore" onkeydown="{KEEP_KEYS}">{body}</div>'


def row(*cells: str, tight: bool = False) -> str:
    """Side by side where they fit, and otherwise one under the other. In a `tight` row they first shrink a little."""
    body = "".join(f"<div>{cell}</div>" for cell in cells if cell)
    return body and f'<div class="{"row tight" if tight else "row"}">{body}</div>'


def titled(title: str, body: str) -> str:
    return f'<div class="title">{prose(title)}</div>{body}'


def note(text: str) -> str:
    return f'<p class="note">{prose(text)}</p>'


def copyable(text: str) -> str:
    """One click selects it all."""
    return f'<pre class="copyable">{escape(text)}</pre>'


def columns(texts: Mapping[str, str]) -> "Rich":
    """Plain texts side by side, each under its title."""
    html = row(*(titled(title, f"<pre>{escape(text)}</pre>") for title, text in texts.items()))
    return Rich(html, "\n".join(f"{title}:\n{text}" for title, text in texts.items()))


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{prose(summary)}</summary>{body}</details>"


def svg(width: float, height: float, body: str, description: str) -> str:
    """A drawing that shrinks to fit, but not so far that it cannot be read."""
    size = f'viewBox="0 0 {width:.0f} {height:.0f}" width="{width:.0f}" style="min-width:{0.78 * width:.0f}px"'
    return f'<div class="picture"><svg {size} role="img" aria-label="{escape(description)}">{body}</svg></div>'


@dataclass(frozen=True, repr=False)
class Rich:
    """Something to show, with the same facts as plain text for terminals and tests."""

    html: str = ""
    text: str = ""

    def __add__(self, other: "Rich") -> "Rich":
        return Rich(self.html + other.html, "\n".join(filter(None, (self.text, other.text))))

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return STYLE + frame(self.html)


def banner(tone: str, headline: str, detail: str = "", quoted: str = "") -> Rich:
    """A verdict. `tone` is good, bad, warn or info; `quoted` is what a tool said, word for word."""
    body = f"<b>{SIGNS.get(tone, '')}{prose(headline)}</b> {prose(detail)}"
    body += f"<pre>{escape(quoted)}</pre>" if quoted else ""
    return Rich(f'<div class="banner {tone}" role="status">{body}</div>', f"{headline} {detail}\n{quoted}".strip())


def remark(text: str) -> Rich:
    return Rich(note(text), text)
