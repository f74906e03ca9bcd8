"""The explorer of `reshape-regroup`, which also runs the program before and after the pass."""

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from irkit.draw.markup import Rich
from irkit.draw.memory import MAX_RANK
from irkit.draw.reshapes import MAX_ELEMENTS, show_results
from irkit.ir import DYNAMIC, Diagnostic, Shape
from irkit.judge.exercise import Finding
from irkit.judge.interpreter import run
from irkit.judge.laws import Failure, Law
from irkit.passes import Trace
from irkit.widgets.explorer import Explorer

Sizes = tuple[int, ...]
TRIES = 6


def cuts(count: int, shape: Shape) -> list[Sizes]:
    """The sizes that `shape` admits for `count` elements, the squarest first."""
    known = prod(size for size in shape if size is not DYNAMIC)
    factors = [n for n in range(count, 0, -1) if known and count % (n * known) == 0] if count else [5, 0]
    found = product(*(factors if size is DYNAMIC else [size] for size in shape))
    return sorted((sizes for sizes in found if prod(sizes) == count), key=lambda sizes: (sizes.count(0), max(sizes)))


def reshapings(source: Shape, result: Shape) -> Iterator[tuple[Sizes, Sizes]]:
    """Sizes for both ends that hold the same elements. They start from 2x3x4, in which no two can be mixed up."""
    choices = ([dim + 2, 4, 6, 1, 0] if size is DYNAMIC else [size] for dim, size in enumerate(source))
    for before in sorted(product(*choices), key=lambda sizes: 0 in sizes):
        if prod(before) <= MAX_ELEMENTS:
            yield from ((before, after) for after in cuts(prod(before), result)[:2])


class Results(NamedTuple):
    data: Any
    wanted: Any
    got: Any  # Or, as text, why there is no result.

    @property
    def differs(self) -> bool:
        return isinstance(self.got, str) or not np.array_equal(self.wanted, self.got)


def runs(trace: Trace, source: Shape, result: Shape) -> Iterator[Results]:
    """The program before and after the pass, on inputs that count up from 0."""
    for before, after in islice(reshapings(source, result), TRIES):
        data = np.arange(prod(before)).reshape(before)
        arguments = [data, *(size for size, written in zip(after, result, strict=True) if written is DYNAMIC)]
        try:
            (wanted,) = run(trace.before, arguments)
        except (Diagnostic, ValueError):
            continue  # The element type cannot count so far.
        try:
            yield Results(data, wanted, *run(trace.after, arguments))
        except Diagnostic as error:
            yield Results(data, wanted, error.message)


class RegroupExplorer(Explorer):
    def draw(self, trace: Trace, finding: Finding, picture: Rich) -> Rich:
        """The verdict is the judge's. A run that bears it out is drawn in place of the judge's own input."""
        shapes = [] if self.loaded or trace.error else [type.shape for type in self.settings.values()]
        is_wrong = finding.failure is not None and finding.failure.law is Law.SAME
        if shapes and max(map(len, shapes)) <= MAX_RANK:
            shown = next((each for each in runs(trace, *shapes) if each.differs == is_wrong), None)
            picture = show_results(*shown) if shown else picture
            if shown and is_wrong:
                finding = Finding(Failure(Law.SAME, "The new program verifies, and does something else."))
        return self.steps.draw(trace, finding=finding, aside=picture)
