"""The playground's box of passes. It takes flags, a pipeline, or a whole command as the playground prints it."""

import re
import shlex
from typing import NamedTuple

from irkit.bugs import BUGS, Bug
from irkit.ir import commas
from irkit.passes import PASSES
from irkit.passes.pipeline import parse_pipeline
from irkit.real.trace import read_flags
from irkit.widgets.panel import Nonsense

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
MENU = {name: f"--{name}" for name in PASSES} | {
    "one-shot-bufferize": BUFFERIZE,
    "one-shot-bufferize, identity layouts": f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map",
}
COMMAND = re.compile(r"^\s*[^-\s]\S*\s+[^-\s]\S*\.mlir\b")  # The compiler and its input file.
FIRST_FLAG = re.compile(r"""(?:^|\s)(?=['"]?-)""")
PASS = re.compile(r"([\w-]+)\s*(?:\{([^{}]*)\})?")
ALLOW_UNKNOWN_OPS = "--allow-unregistered-dialect"
# The compiler runs at each key, so these would write a file for each start of a name, and might replace one.
WRITE_A_FILE = {
    *("o", "info-output-file", "remarks-output-file", "log-actions-to", "profile-actions-to"),
    *("mlir-generate-reproducer", "mlir-pass-pipeline-crash-reproducer", "mlir-print-ir-tree-dir"),
}


class Request(NamedTuple):
    flags: list[str]
    bugs: list[str]  # Named by `--bug`.


def _split(text: str) -> tuple[str, str]:
    """The pipeline that the text starts with, and the flags after it."""
    pipeline, *flags = re.split(FIRST_FLAG, COMMAND.sub("", text).strip(), maxsplit=1)
    return pipeline.strip(), "".join(flags)


def _is_nested(pipeline: str) -> bool:
    return bool(PASS.sub("", pipeline).strip(", "))


def read_request(text: str) -> Request:
    pipeline, rest = _split(text)
    if _is_nested(pipeline):
        flags = read_flags(pipeline)
    else:
        flags = [f"--{name}={options}" if options else f"--{name}" for name, options in PASS.findall(pipeline)]
    try:
        words = shlex.split(re.sub(r"--bug\s+", "--bug=", rest))
    except ValueError:
        raise Nonsense("In the box of passes, a quote is not closed.") from None
    for word in words:
        if (name := word.lstrip("-").partition("=")[0]) in WRITE_A_FILE:
            flag = "-o" if name == "o" else f"--{name}"
            raise Nonsense(f"The playground writes no file, so leave out `{flag}`. The result is under the diff.")
        if word.startswith("-"):
            flags.append(word)
        elif word in PASSES or "=" not in flags[-1]:
            flags.append(f"--{word}")
        else:
            flags[-1] += f" {word}"  # One more option, whose quotes were left out.
    bugs = [flag.removeprefix("--bug=") for flag in flags if flag.startswith("--bug=")]
    if unknown := [name for name in bugs if name not in BUGS]:
        raise Nonsense(f"There is no bug `{unknown[0]}`. The bugs are: {commas(BUGS)}.")
    return Request([flag for flag in flags if not flag.startswith("--bug=") and flag != ALLOW_UNKNOWN_OPS], bugs)


def add_pass(text: str, flag: str) -> str:
    """A pipeline cannot stand beside a flag, so there the pass goes inside."""
    pipeline, rest = _split(text)
    name, _, options = flag.removeprefix("--").partition("=")
    if _is_nested(pipeline) and not rest:
        start = read_flags(pipeline)[0].removeprefix("--pass-pipeline=").removesuffix(")")
        return f"{start}, {name}{{{options}}})" if options else f"{start}, {name})"
    return (f"{text} --{name}={shlex.quote(options)}" if options else f"{text} --{name}").strip()


def can_meet(bug: Bug, flags: list[str]) -> bool:
    """Do these flags run the passes of the bug's own example, with their options?"""
    stages = parse_pipeline(flags)
    return all(
        any(stage.name == name and options.items() <= stage.options.items() for stage in stages)
        for name, options in parse_pipeline(bug.flags)
    )
