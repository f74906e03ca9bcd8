"""A set of tensors that share one buffer, with the reads and the writes of that buffer in program order."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from irkit.ir import Use, Value

span, moment = attrgetter("start", "end"), attrgetter("at")


class Read(NamedTuple):
    """The buffer must hold what `definition` put there from position `start` until the read, at `end`."""

    start: int
    end: int
    use: Use
    definition: Value


class Write(NamedTuple):
    at: int
    use: Use


class AliasSet:
    def __init__(self, values: list[Value], reads: list[Read], writes: list[Write], read_only: bool = False) -> None:
        self.values, self.read_only = values, read_only
        self.reads, self.writes = sorted(reads, key=span), writes

    def __len__(self) -> int:
        return len(self.values) + len(self.reads) + len(self.writes)

    def absorb(self, other: "AliasSet") -> None:
        self.values += other.values
        self.read_only |= other.read_only
        for read in other.reads:
            insort(self.reads, read, key=span)
        for write in other.writes:
            insort(self.writes, write, key=moment)

    def overlaps(self, smaller: "AliasSet") -> Iterator[tuple[Read, Write]]:
        """Each write in one set that falls between a definition and its read in the other."""
        yield from ((read, write) for read in smaller.reads for write in self._writes_during(read))
        yield from ((read, write) for write in smaller.writes for read in self._reads_across(write))

    # Both lists are sorted, so these two need not look at every entry.

    def _writes_during(self, read: Read) -> Iterator[Write]:
        first, stop = bisect_left(self.writes, read.start, key=moment), bisect_right(self.writes, read.end, key=moment)
        return (self.writes[number] for number in range(first, stop))

    def _reads_across(self, write: Write) -> Iterator[Read]:
        number = 0
        while number < len(self.reads) and (read := self.reads[number]).start <= write.at:
            if read.end >= write.at:
                yield read
                number += 1
            else:  # Skip the other reads of this definition that are over by then.
                number = bisect_left(self.reads, (read.start, write.at), key=span)
