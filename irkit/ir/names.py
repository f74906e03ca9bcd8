"""Choosing a name for each value and block, by MLIR's scheme: `%arg0`, `%0`, `%cast`, `%cast_0`."""

from collections import Counter
from itertools import chain

from irkit.ir.core import Block, Operation, Region, Value


class Names:
    def __init__(self, root: Operation, generic: bool = False, keep_names: bool = False) -> None:
        self.generic, self.keep_names = generic, keep_names
        self.values: dict[Value, str] = {}
        self.blocks: dict[Block, str] = {}
        self._taken: set[str] = set()
        self._regions: dict[Operation, tuple[Region, ...]] = {}
        counters = Counter[str]()
        if root.results:
            self._name_group(root.results, self._wanted(root), "", counters)
        for region in self.regions(root):
            self._name_region(region, counters)

    def regions(self, op: Operation) -> tuple[Region, ...]:
        if not self.generic:
            return op.regions
        if op not in self._regions:
            self._regions[op] = op.generic_regions()
        return self._regions[op]

    def _wanted(self, op: Operation) -> str | None:
        return None if self.generic else op.result_name

    def _name_region(self, region: Region, counters: Counter[str]) -> None:
        if not self.generic:
            counters = counters.copy()  # Sibling regions reuse the same numbers.
        groups: list[tuple[list[Value], str | None, str]] = []
        for number, block in enumerate(region.blocks):
            self.blocks[block] = f"^bb{number}"
            groups += [([argument], None, "" if number else "arg") for argument in block.arguments]
            groups += [(op.results, self._wanted(op), "") for op in block if op.results]
        if self.keep_names:  # The source's names go first, so that a new value never takes one.
            groups.sort(key=lambda group: group[0][0].name is None)
        names = [self._name_group(*group, counters) for group in groups]
        for op in reversed(list(chain.from_iterable(region.blocks))):
            for inner in reversed(self.regions(op)):
                self._name_region(inner, counters)
        self._taken.difference_update(names)

    def _name_group(self, values: list[Value], wanted: str | None, prefix: str, counters: Counter[str]) -> str:
        """Name the results of one op, or one argument."""
        if self.keep_names and values[0].name:
            wanted = values[0].name.partition("#")[0]
        name = wanted
        while name is None or name in self._taken:
            stem, counter = (f"{wanted}_", "clash") if wanted and not wanted.isdecimal() else (prefix, prefix)
            name = f"{stem}{counters[counter]}"
            counters[counter] += 1
        for number, value in enumerate(values):
            self._taken.add(name)
            self.values[value] = f"%{name}#{number}" if len(values) > 1 else f"%{name}"
        return name
