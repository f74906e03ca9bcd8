"""A cast as a table: what it keeps, forgets, asserts or contradicts."""

from irkit.draw.markup import Rich, escape
from irkit.ir import DYNAMIC, BaseMemRefType, ShapedType
from irkit.ir.facts import Fact, cast_facts

CLASH_REMARKS = {"element type": "a cast never converts", "stride": "neither type says that the size is 1"}


def _remark(fact: Fact, source: ShapedType) -> tuple[str, str]:
    """The tone of a fact's row, and its words."""
    is_unknown = fact.source is DYNAMIC
    match fact.kind, fact.effect:
        case "rank", "keeps" if is_unknown and isinstance(source, BaseMemRefType):
            return "bad", "they clash: a memref cast needs a rank on one side"
        case "stride", "clash" if fact.is_moot:
            return "", "the size is 1, so it is never used"
        case "encoding", "clash":
            return "warn", "they differ, but the verifier does not compare encodings"
        case _, "clash":
            return "bad", f"they clash: {CLASH_REMARKS[fact.kind]}" if fact.kind in CLASH_REMARKS else "they clash"
        case _, "keeps":
            return "", "unknown" if is_unknown else "same"
    return "info" if fact.effect == "forgets" else "warn", fact.effect


def explain_cast(source: ShapedType, result: ShapedType) -> Rich:
    """A table with a row for each fact that the two types state."""
    rows, lines = [], []
    for fact in cast_facts(source, result):
        if fact.kind == "gaps" and fact.effect == "keeps":
            continue
        what = fact.kind if fact.dim is None else f"{fact.kind} {fact.dim}"
        tone, words = _remark(fact, source)
        sides = "".join(f"<td><code>{escape(str(side))}</code></td>" for side in (fact.source, fact.result))
        rows.append(f'<tr class="{tone}"><td>{what}</td>{sides}<td>{words}</td></tr>')
        lines.append(f"{what}: {fact.source} to {fact.result}, {words}")
    head = "<thead><tr><th></th><th>from</th><th>to</th><th></th></tr></thead>"
    return Rich(f"<table>{head}<tbody>{''.join(rows)}</tbody></table>", "\n".join(lines))
