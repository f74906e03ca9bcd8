"""Writing a bug's program as text that fits a notebook."""

from collections.abc import Mapping, Sequence

from irkit.ir import Type, commas

WIDTH = 100


def _wrap(line: str) -> str:
    """Break a long op before its `outs` or its types, and then between two types."""
    for mark in (" outs(", " : ", " to ", " into ", " -> "):
        if len(line) > WIDTH and (at := line.find(mark, len(line) - len(line.lstrip()))) > 0:
            return f"{line[:at]}\n{_wrap('     ' + line[at:])}"
    return line


def function(name: str, arguments: Mapping[str, Type], ops: Sequence[str], result: str, type: Type) -> str:
    """A function that returns the value named `result`."""
    start, inputs = f"func.func @{name}(", [f"{argument}: {type}" for argument, type in arguments.items()]
    head = f"{start}{commas(inputs)}) -> {type} {{"
    if len(head) > WIDTH:
        between = ", " if len(start + commas(inputs)) < WIDTH else ",\n" + " " * len(start)
        head = f"{start}{between.join(inputs)})\n    -> {type} {{"
    return "\n".join([head, *(_wrap(f"  {op}") for op in (*ops, f"return {result} : {type}")), "}\n"])


def filecheck_test(flags: Sequence[str], checks: Sequence[str], program: str) -> str:
    return "\n".join(
        [f"// RUN: {' '.join(['irkit-opt %s', *flags])} | filecheck %s", "", *(f"// {c}" for c in checks), program]
    )
