"""The in-place analysis: which operands may use their tensor's buffer, and which need a copy.

An operand gets the buffer unless that would put a write between a definition and a read of it (a read-after-write
conflict), or a write into a buffer that is read-only.
"""

from collections.abc import Callable, Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

from irkit.dialects import func, linalg, tensor
from irkit.dialects.bufferization import AllocTensorOp, MaterializeInDestinationOp
from irkit.ir import Block, Operation, UnrankedTensorType, Use, Value
from irkit.passes.buffers.alias_set import AliasSet, Read, Write
from irkit.passes.buffers.aliasing import INSERTIONS, Access, Summary, access, is_tensor, tensor_uses
from irkit.passes.rewriter import unsupported


class Conflict(NamedTuple):
    """Why an operand is copied. With no `definition` and no `read`, the buffer is read-only."""

    write: Use
    definition: Value | None = None
    read: Use | None = None


class InPlaceAnalysis:
    """The decisions for one function body. `conflicts` has the operands that are not in place."""

    def __init__(self, body: Block, read_only: set[Value], summaries: Mapping[str, Summary]) -> None:
        ops = list(body)
        self.position: dict[object, int] = {body: -1} | {op: number for number, op in enumerate(ops)}
        self.accesses = {use: access(use, summaries) for op in ops for use in tensor_uses(op)}
        self.conflicts: dict[Use, Conflict] = {}
        self.sources: dict[Value, list[Use]] = {}  # The operands whose buffer a result may share.
        for use in self.accesses:
            for result in self._aliases(use):
                self.sources.setdefault(result, []).append(use)
        tensors = list(filter(is_tensor, (*body.arguments, *(result for op in ops for result in op.results))))
        self.definitions: dict[Value, Value] = {}  # Who last wrote a tensor's contents. Absent: nobody.
        for value in tensors:
            self._find_definition(value)
        self.is_read: dict[Value, bool] = {}
        self.sets: dict[Value, AliasSet] = {}
        for value in reversed(tensors):
            self.sets[value] = AliasSet([value], self._reads_of(value), [], value in read_only)
        for op in ops:
            if isinstance(op, func.CallOp) and op.callee in summaries:
                for a, b in summaries[op.callee].shared_results:
                    self._merge([self.sets[op.results[a]], self.sets[op.results[b]]])
        bottom_up = [use for op in reversed(ops) for use in tensor_uses(op)]
        for use in sorted(bottom_up, key=self._can_be_copied):
            self._decide(use)
        # A copy can skip the contents if they are undefined, or if nobody will read them.
        self.needs_contents = {use for use in self.conflicts if use.value in self.definitions and self._is_reading(use)}

    def _can_be_copied(self, use: Use) -> bool:
        """Those that cannot are decided first, so that any copy falls on another operand."""
        unranked_cast = isinstance(use.owner, tensor.CastOp) and isinstance(use.value.type, UnrankedTensorType)
        return not unranked_cast and not isinstance(use.owner, MaterializeInDestinationOp)

    def _aliases(self, use: Use) -> list[Value]:
        return [use.owner.results[number] for number in self.accesses[use].aliases]

    def _find_definition(self, value: Value) -> None:
        sources = self.sources.get(value, [])
        if not sources or any(self.accesses[use].writes for use in sources):
            if not isinstance(value.owner, tensor.EmptyOp | AllocTensorOp):
                self.definitions[value] = value
        elif inherited := [self.definitions[use.value] for use in sources if use.value in self.definitions]:
            self.definitions[value] = min(inherited, key=lambda definition: self.position[definition.owner])

    def _is_reading(self, use: Use) -> bool:
        """Are the contents read through this use? A cast or a slice passes the question on to its result."""
        access = self.accesses[use]
        return access.reads or (not access.writes and any(self.is_read[alias] for alias in self._aliases(use)))

    def _reads_of(self, value: Value) -> list[Read]:
        uses = [use for use in value.uses if self._is_reading(use)]
        self.is_read[value] = bool(uses)
        if (definition := self.definitions.get(value)) is None:
            return []  # Undefined contents cannot be spoiled.
        return [Read(self.position[definition.owner], self.position[use.owner], use, definition) for use in uses]

    def _decide(self, use: Use) -> None:
        sets = list(dict.fromkeys(self.sets[value] for value in (use.value, *self._aliases(use))))
        if self.accesses[use].writes:
            sets.append(AliasSet([], [], [Write(self.position[use.owner], use)]))
        if (conflict := self._find_conflict(sets)) is None:
            self._merge(sets)
        elif isinstance(use.owner, MaterializeInDestinationOp):
            cause = "cannot avoid RaW conflict" if conflict.read else "would write to read-only buffer"
            raise unsupported(use.owner, f"'{use.owner.name}' op not bufferizable under the given constraints: {cause}")
        else:
            self.conflicts[use] = conflict

    def _find_conflict(self, sets: list[AliasSet]) -> Conflict | None:
        if any(s.read_only for s in sets) and (written := next((s for s in sets if s.writes), None)):
            return Conflict(written.writes[0].use)
        for smaller, larger in combinations(sorted(sets, key=len), 2):
            for read, write in larger.overlaps(smaller):
                if not self._is_harmless(read, write.use):
                    return Conflict(write.use, read.definition, read.use)
        return None

    def _merge(self, sets: list[AliasSet]) -> None:
        largest = max(sets, key=len)
        for other in sets:
            if other is not largest:
                largest.absorb(other)
                self.sets.update(dict.fromkeys(other.values, largest))

    def _is_harmless(self, read: Read, write: Use) -> bool:
        """The cases in which a write between a definition and its read spoils nothing."""
        reader, writer = read.use.owner, write.owner
        if write == read.use or self._aliases(write) == [read.definition]:
            return True  # The write is the read, or is the definition.
        if reader is writer and isinstance(reader, linalg.CopyOp | MaterializeInDestinationOp):
            a, b = read.use.value, write.value
            if self._comes_from(a, b.owner, lambda v: v is b) or self._comes_from(b, a.owner, lambda v: v is a):
                return True  # Each element is copied onto itself.
        if isinstance(reader, INSERTIONS) and read.use.number == 1 and self._is_from_slot(write.value, reader):
            return True  # It writes only the part that the reader is about to replace.
        if isinstance(writer, INSERTIONS) and write.number == 1 and read.use.value is writer.operands[0]:
            return self._is_from_slot(read.use.value, writer)  # The source already lives where it is put.
        return False

    def _is_from_slot(self, value: Value, insertion: Operation) -> bool:
        """Was `value` computed in the very part of the destination that `insertion` fills?"""
        dest = insertion.operands[1]

        def is_slot(candidate: Value) -> bool:
            if not isinstance(insertion, tensor.InsertSliceOp):
                return candidate is dest and isinstance(dest.owner, Operation)
            extract = candidate.producer(tensor.ExtractSliceOp)
            return extract is not None and (extract.source, extract.slice) == (dest, insertion.slice)

        return self._comes_from(value, dest.owner, is_slot, whole=False)

    def _comes_from(self, value: Value, limit: object, found: Callable[[Value], bool], whole: bool = True) -> bool:
        """Walk back along shared buffers, no further than `limit`."""
        while not found(value):
            sources = self.sources.get(value, [])
            if len(sources) != 1 or self.position[value.owner] < self.position[limit]:
                return False
            if whole and not self.accesses[sources[0]].equivalent:
                return False
            value = sources[0].value
        return True

    def equivalent_arguments(self, body: Block) -> dict[Value, int]:
        """The tensors that are, in the end, the whole buffer of an argument."""
        numbers = {argument: number for number, argument in enumerate(body.arguments) if is_tensor(argument)}
        for use in self.accesses:
            if self.accesses[use].equivalent and use not in self.conflicts and use.value in numbers:
                numbers[self._aliases(use)[0]] = numbers[use.value]
        return numbers

    def summary(self, body: Block) -> Summary:
        assert body.last
        returned = {number: value for number, value in enumerate(body.last.operands) if is_tensor(value)}
        equivalent = self.equivalent_arguments(body)
        results: dict[AliasSet, list[int]] = {}
        for number, value in returned.items():
            results.setdefault(self.sets[value], []).append(number)

        def access_to(argument: Value) -> Access:
            shared = self.sets[argument]
            aliases = tuple(results.get(shared, ()))
            whole = len(aliases) == 1 and equivalent.get(returned[aliases[0]]) == equivalent[argument]
            return Access(reads=self.is_read[argument], writes=bool(shared.writes), aliases=aliases, equivalent=whole)

        pairs = [pair for numbers in results.values() for pair in pairwise(numbers)]
        return Summary([access_to(value) if is_tensor(value) else Access() for value in body.arguments], pairs)
