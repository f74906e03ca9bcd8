"""Choosing a name for each value and block, by MLIR's scheme: `%arg0`, `%0`, `%cast`, `%cast_0`."""

from collections import Counter
from itertools import groupby

from irkit.ir.core import Block, Operation, Region, Value


class Names:
    def __init__(self, root: Operation, generic: bool = False, keep_names: bool = False) -> None:
        self.generic, self.keep_names = generic, keep_names
        self.values: dict[Value, str] = {}
        self.blocks: dict[Block, str] = {}
        self.regions: dict[Operation, tuple[Region, ...]] = {}  # As printed: generic form shows more of them.
        self._in_scope: dict[str, None] = {}  # Innermost last.
        counters = Counter[str]()  # The next number for "arg", for plain numbers and for a "clash".
        for group in self._groups(root.results):
            self._name(group, counters)
        self._name_inside(root, counters)

    def _name_inside(self, op: Operation, counters: Counter[str]) -> None:
        if regions := op.generic_regions() if self.generic else op.regions:
            self.regions[op] = regions
        for region in reversed(regions):
            # In custom form, sibling regions reuse the same numbers.
            self._name_region(region, counters if self.generic else counters.copy())

    def _name_region(self, region: Region, counters: Counter[str]) -> None:
        """First the region's own values, and then those of the regions inside it."""
        groups: list[list[Value]] = []
        ops: list[Operation] = []
        for number, block in enumerate(region.blocks):
            self.blocks[block] = f"^bb{number}"
            groups += ([argument] for argument in block.arguments)
            for op in block:
                groups += [op.results] if len(op.results) == 1 else self._groups(op.results)
                if op.regions or self.generic:
                    ops.append(op)
        if self.keep_names:  # The source's names go first, so that a new value never takes one.
            groups.sort(key=lambda group: group[0].name is None)
        for group in groups:
            self._name(group, counters)
        for op in reversed(ops):
            self._name_inside(op, counters)
        for _ in groups:
            self._in_scope.popitem()

    def _groups(self, results: list[Value]) -> list[list[Value]]:
        """Results that want the same name share it, as `%0#0` and `%0#1` do."""
        return [list(group) for _, group in groupby(results, self._wanted)]

    def _name(self, group: list[Value], counters: Counter[str]) -> None:
        name = wanted = self._wanted(group[0])
        while name is None or name in self._in_scope:
            if wanted and not wanted.isdecimal():
                stem, counter = f"{wanted}_", "clash"
            else:
                stem = counter = "arg" if _is_entry_argument(group[0]) else ""
            name = f"{stem}{counters[counter]}"
            counters[counter] += 1
        self._in_scope[name] = None
        for number, value in enumerate(group):
            self.values[value] = f"%{name}#{number}" if len(group) > 1 else f"%{name}"

    def _wanted(self, value: Value) -> str | None:
        if self.keep_names and value.name:
            return value.name.partition("#")[0]
        op = value.owner if isinstance(value.owner, Operation) else value.owner.region and value.owner.region.owner
        return op.name_hint(value) if op and not self.generic else None


def _is_entry_argument(value: Value) -> bool:
    return isinstance(block := value.owner, Block) and block.region is not None and block is block.region.blocks[0]
