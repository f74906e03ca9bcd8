"""A set of tensors that share one buffer, with the reads and the writes of that buffer in program order."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import NamedTuple

from irkit.ir import Use, Value


class Read(NamedTuple):
    """The buffer must hold what `definition` put there from position `start` until the read, at `end`."""

    start: int
    end: int
    use: Use
    definition: Value


class Write(NamedTuple):
    at: int
    use: Use


# The analysis goes bottom-up, so lists sorted latest first grow at their cheap end.
def _read_order(read: Read) -> tuple[int, int]:
    return -read.start, read.end


def _write_order(write: Write) -> int:
    return -write.at


class AliasSet:
    def __init__(self, values: list[Value], reads: list[Read], writes: list[Write], read_only: bool = False) -> None:
        self.values, self.read_only = values, read_only
        self.reads, self.writes = sorted(reads, key=_read_order), writes

    def __len__(self) -> int:
        return len(self.values) + len(self.reads) + len(self.writes)

    def absorb(self, other: "AliasSet") -> None:
        self.values += other.values
        self.read_only |= other.read_only
        for read in other.reads:
            insort(self.reads, read, key=_read_order)
        for write in other.writes:
            insort(self.writes, write, key=_write_order)

    def overlaps(self, smaller: "AliasSet") -> Iterator[tuple[Read, Write]]:
        """Each write in one set that falls between a definition and its read in the other."""
        for read in smaller.reads:
            for n in range(bisect_left(self.writes, -read.end, key=_write_order), len(self.writes)):
                if self.writes[n].at < read.start:
                    break
                yield read, self.writes[n]
        for write in smaller.writes:
            n = len(self.reads)
            while n and (read := self.reads[n - 1]).start <= write.at:
                if read.end >= write.at:
                    yield read, write
                    n -= 1
                else:  # The other reads of this definition end sooner still.
                    n = bisect_left(self.reads, (-read.start, 0), key=_read_order)
