"""A cast, fact by fact: what it keeps, forgets, asserts or contradicts."""

from collections.abc import Iterator
from typing import NamedTuple

from irkit.draw.markup import Rich, escape
from irkit.ir import DYNAMIC, BaseMemRefType, MemRefType, RankedType, ShapedType

TONES = {"keeps": "", "forgets": "info", "asserts": "warn", "clash": "bad"}


class Fact(NamedTuple):
    what: str
    source: object
    result: object
    effect: str
    remark: str = ""


def _compare(what: str, source: object, result: object) -> Fact:
    if source == result:
        return Fact(what, source, result, "keeps", "unknown" if source is DYNAMIC else "")
    if result is DYNAMIC:
        return Fact(what, source, result, "forgets")
    return Fact(what, source, result, "asserts" if source is DYNAMIC else "clash")


def cast_facts(a: ShapedType, b: ShapedType) -> Iterator[Fact]:
    element = _compare("element type", a.element_type, b.element_type)
    yield element._replace(remark="a cast never converts") if element.effect == "clash" else element
    if isinstance(a, BaseMemRefType) and isinstance(b, BaseMemRefType) and a.memory_space != b.memory_space:
        yield _compare("memory space", a.memory_space or 0, b.memory_space or 0)
    rank = _compare("rank", *(type.rank if isinstance(type, RankedType) else DYNAMIC for type in (a, b)))
    if rank.remark and isinstance(a, BaseMemRefType):
        rank = rank._replace(effect="clash", remark="a memref cast needs a rank on one side")
    yield rank
    if not isinstance(a, RankedType) or not isinstance(b, RankedType) or a.rank != b.rank:
        return
    for dim in range(a.rank):
        yield _compare(f"size {dim}", a.shape[dim], b.shape[dim])
    if isinstance(a, MemRefType) and isinstance(b, MemRefType):
        for dim in range(a.rank):
            stride = _compare(f"stride {dim}", a.strides[dim], b.strides[dim])
            if stride.effect == "clash" and 1 in (a.shape[dim], b.shape[dim]):
                stride = stride._replace(effect="keeps", remark="the size is 1, so it is never used")
            elif stride.effect == "clash":
                stride = stride._replace(remark="neither type says that the size is 1")
            yield stride
        yield _compare("offset", a.offset, b.offset)


def explain_cast(source: ShapedType, result: ShapedType) -> Rich:
    """A table with a row for each fact that the two types state."""
    rows, lines = [], []
    for what, a, b, effect, remark in cast_facts(source, result):
        words = {"keeps": "", "clash": "they clash"}.get(effect, effect)
        words = ": ".join(filter(None, (words, remark))) or "same"
        sides = "".join(f"<td><code>{escape(str(side))}</code></td>" for side in (a, b))
        rows.append(f'<tr class="{TONES[effect]}"><td>{what}</td>{sides}<td>{words}</td></tr>')
        lines.append(f"{what}: {a} to {b}, {words}")
    head = "<thead><tr><th></th><th>from</th><th>to</th><th></th></tr></thead>"
    return Rich(f"<table>{head}<tbody>{''.join(rows)}</tbody></table>", "\n".join(lines))
