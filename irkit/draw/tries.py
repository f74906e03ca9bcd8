"""The tries of a real compiler's patterns in a row, and the runs that close in on the one that breaks it."""

from collections.abc import Mapping, Sequence

from irkit.draw.markup import Rich, banner, escape, svg
from irkit.real.log import Stop, short_name
from irkit.support.words import plural

LEFT, STRIP_TOP, PITCH, ROW = 64, 92, 13, 19


def _box(tone: str, x: int, y: int, width: int, tip: str = "") -> str:
    rect = f'<rect x="{x}" y="{y}" width="{max(width - 2, 1)}" height="14"/>'
    return f'<g class="{tone}"><title>{escape(tip)}</title>{rect}</g>'


def _text(x: int, y: int, text: str, extra: str = "") -> str:
    return f'<text class="small start" x="{x}" y="{y}" {extra}>{escape(text)}</text>'


def _strip(tries: Sequence[Stop], suspects: range) -> str:
    parts = [_text(0, STRIP_TOP - 6, "tried on"), _text(0, STRIP_TOP + 11, "tries")]
    for number, stop in enumerate(tries, 1):
        x, op = LEFT + (number - 1) * PITCH, stop.op_name.rpartition(".")[2][:12]
        tone = "marked warn" if number in suspects else "gap"
        parts.append(_box(tone, x, STRIP_TOP, PITCH, f"{number}: {short_name(stop.pattern or '')}"))
        label = _text(0, 0, op, f'transform="translate({x + 9} {STRIP_TOP - 5}) rotate(-90)"')
        parts.append(f'<g class="warn">{label}</g>' if number in suspects else label)
    return "".join(parts)


def _run(count: int, failed: bool, y: int) -> str:
    tone, outcome = ("marked bad", "error") if failed else ("marked good", "fine")
    texts = _text(0, y + 11, f"N = {count}") + _text(LEFT + count * PITCH + 4, y + 11, outcome)
    return f'<g class="{tone}">{texts}</g>{_box(tone, LEFT, y, count * PITCH)}'


def show_search(tries: Sequence[Stop], runs: Mapping[int, bool], cursor: int) -> Rich:
    """`runs` says, for a number of tries, whether the compiler then failed. `cursor` is the number to run next."""
    known = {0: False, len(tries): True, **runs}
    first_bad = min(count for count, failed in known.items() if failed)
    last_good = max((count for count, failed in known.items() if not failed and count < first_bad), default=0)
    suspects = range(last_good + 1, first_bad + 1)
    if len(suspects) == 1:
        stop = tries[first_bad - 1]
        found = f"Try {first_bad} of {len(tries)} is `{short_name(stop.pattern or '')}`, on `{stop.op_name}`."
        said = banner("good", f"Found, in {plural(len(runs), 'run')}.", found)
    else:
        between = f"The run is fine with {last_good} tries, and gives the error with {first_bad}."
        said = banner("info", f"{len(suspects)} suspects.", between)
    height, x = STRIP_TOP + 6 + ROW * (len(known) + 1), LEFT + cursor * PITCH - 1
    rows = [_run(count, failed, STRIP_TOP + 6 + ROW * row) for row, (count, failed) in enumerate(known.items(), 1)]
    line = f'<g class="marked info"><path d="M{x} {STRIP_TOP - 4}V{height}"/></g>'
    picture = svg(LEFT + len(tries) * PITCH + 44, height, _strip(tries, suspects) + "".join(rows) + line, said.text)
    text = ", ".join(f"N = {count}: {'error' if failed else 'fine'}" for count, failed in known.items())
    return said + Rich(picture, text)
