"""Writing a bug's program as text that fits a notebook."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import TypeVar

from irkit.ir import Dim, Type, commas

T = TypeVar("T")
WIDTH = 100


def _wrap(line: str) -> str:
    """Break a long op before its `outs` or its types, and then between two types."""
    for mark in (" outs(", " : ", " to ", " into ", " -> "):
        if len(line) > WIDTH and (at := line.find(mark, len(line) - len(line.lstrip()))) > 0:
            return f"{line[:at]}\n{_wrap('     ' + line[at:])}"
    return line


def function(name: str, arguments: Mapping[str, Type | str], ops: Sequence[str], result: str, type: Type | str) -> str:
    """A function that returns the value named `result`."""
    return function_of_several(name, arguments, ops, [(result, type)])


def function_of_several(
    name: str, arguments: Mapping[str, Type | str], ops: Sequence[str], results: Sequence[tuple[str, Type | str]]
) -> str:
    """A function that returns these values, each given by its name and its type."""
    start, inputs = f"func.func @{name}(", [f"{argument}: {type}" for argument, type in arguments.items()]
    names, types = commas(name for name, _ in results), commas(type for _, type in results)
    returned = types if len(results) == 1 else f"({types})"
    head = f"{start}{commas(inputs)}) -> {returned} {{"
    if len(head) > WIDTH:
        between = ", " if len(start + commas(inputs)) < WIDTH else ",\n" + " " * len(start)
        head = f"{start}{between.join(inputs)})\n    -> {returned} {{"
    last = f"return {names} : {types}" if results else "return"
    return "\n".join([head, *(_wrap(f"  {op}") for op in (*ops, last)), "}\n"])


def casts_through(dialect: str, types: Sequence[Type | str]) -> list[str]:
    """Casts from `%a` to `%b` to `%c` and so on, through these types."""
    steps = zip(pairwise(ascii_lowercase), pairwise(types), strict=False)
    return [f"%{new} = {dialect}.cast %{old} : {source} to {result}" for (old, new), (source, result) in steps]


def changed(numbers: Sequence[T], position: int, new: T) -> tuple[T, ...]:
    """The same numbers but for one. Cases that differ in one fact alone show which fact an answer ignores."""
    return (*numbers[:position], new, *numbers[position + 1 :])


def oddness(rank: int) -> float:
    """For sorting cases: rank 0 comes just after rank 1, since a vector is the easier counterexample to read."""
    return 1.2 if rank == 0 else rank


def twin(number: Dim) -> Dim:
    """Equal, but if it is large another object, so that `is` cannot stand in for `==`."""
    return int(str(number)) if isinstance(number, int) else number


def filecheck_test(flags: Sequence[str], checks: Sequence[str], program: str) -> str:
    return "\n".join(
        [f"// RUN: {' '.join(['irkit-opt %s', *flags])} | filecheck %s", "", *(f"// {c}" for c in checks), program]
    )
