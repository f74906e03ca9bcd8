"""What the tests of the library share: the cases in data/, and ways to write and compare small programs."""

import re
import shlex
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from irkit.dialects.memref import AllocOp, LoadOp
from irkit.ir import Operation
from irkit.ir.attributes import format_dictionary

DATA = Path(__file__).parent / "data"
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
PIPELINES = [
    ["--canonicalize"],
    ["--eliminate-empty-tensors"],
    ["--empty-tensor-to-alloc-tensor"],
    [BUFFERIZE],
    [f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map"],
    [f"{BUFFERIZE} test-analysis-only"],
]


class Case(NamedTuple):
    title: str
    flags: list[str]
    program: str
    expected: str
    mlir_differs: bool


def pieces(name: str) -> list[str]:
    return (DATA / f"{name}.mlir").read_text(encoding="utf-8").split("// -----\n")


def cases(*names: str) -> list[Case]:
    """A case is a title, its flags, a program, and then `// becomes` and a program, or `// stays as it is`."""
    found = []
    for piece in (piece for name in names for piece in pieces(name)):
        title, flags = piece.splitlines()[:2]
        program, verdict, expected = re.split(r"// (becomes|stays as it is)\n", piece)
        flags = shlex.split(flags.removeprefix("// flags:"))
        expected = expected if verdict == "becomes" else program
        found.append(Case(title.removeprefix("// "), flags, program, expected, "// MLIR 22 differs." in piece))
    return found


def function(arguments: str, *lines: str) -> str:
    """A function that returns nothing. Its first op is on line 2."""
    return "\n".join([f"func.func @f({arguments}) {{", *lines, "return", "}", ""])


def dataflow(module: Operation) -> tuple[Counter, list]:
    """What each op computes from what. Names do not count, nor does the order of ops that leave memory alone."""
    meanings, unordered, ordered = {}, Counter(), []
    for op in module.walk():
        operands = [meanings[value] for value in op.operands]
        attributes = format_dictionary(op.generic_attributes())
        meaning = hash(repr((op.name, operands, attributes, [value.type for value in op.results])))
        if op.has_effects or isinstance(op, LoadOp | AllocOp):
            ordered.append((op.name, meaning))
            meaning = len(ordered)
        else:
            unordered[op.name, meaning] += 1
        defined = op.results + [value for region in op.regions for block in region.blocks for value in block.arguments]
        meanings |= {value: (meaning, number) for number, value in enumerate(defined)}
    return unordered, ordered
