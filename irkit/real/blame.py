"""Naming the first pass and pattern that break a law."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from irkit.ir import Source, commas
from irkit.judge.compare import DEFAULT_BUDGET, Report
from irkit.judge.laws import Failure, Law
from irkit.passes.trace import label
from irkit.real.compilers import Compiler, choose_compiler
from irkit.real.culprits import INPUTS, Blame, Culprit, spell
from irkit.real.folds import isolate_fold
from irkit.real.log import Stop, as_option, short_name
from irkit.real.states import State, Trouble, check_state
from irkit.real.timeline import Change, Kind, Progress, Timeline
from irkit.real.trace import first_program, make_step, read_flags

LAP = 400  # Tries at the end of an endless log, among which the patterns that keep firing are sought.
MAX_SUSPECTS = 4


def blame(
    program: str | Source,
    flags: str | Sequence[str],
    compiler: str | Compiler | None = None,
    progress: Progress | None = None,
) -> Blame:
    """The runs of the compiler grow with the number of passes, and with the logarithm of the number of tries."""
    source = Source(program) if isinstance(program, str) else program
    timeline = Timeline(choose_compiler(compiler), source, read_flags(flags))
    timeline.progress = progress or timeline.progress
    bounds = [moment for moment, stop in enumerate(timeline.stops) if stop.is_outermost]
    trusted, undecided = timeline.start, None
    for start, end in pairwise([*bounds, timeline.last]):
        # A pass that irkit cannot follow leaves a gap, which a later pass may close, or may start after.
        for baseline in dict.fromkeys([trusted, timeline[start]]):
            report = Report() if timeline[end] == baseline else check_state(baseline, timeline[end], INPUTS)
            if report.failure:
                return Blame(_Inquiry(timeline, baseline, start, end).culprit())
            if baseline == trusted and not (undecided := report.undecided):
                trusted = timeline[end]
                break
    return Blame(undecided=undecided)


def without_pattern(flags: Sequence[str], pattern: str) -> list[str]:
    """The flags, with the pattern disabled wherever they name the canonicalizer."""
    option = f"disable-patterns={as_option(pattern)}"

    def disable(flag: str) -> str:
        name, _, options = flag.partition("=")
        if flag.startswith("-") and name.lstrip("-") == "canonicalize":
            return f"{name}={option} {options}".rstrip()
        in_pipeline = r"(?<=[(,\s])canonicalize(?:\s*(\{)|(?=[\s,)]))"
        return re.sub(in_pipeline, lambda found: f"canonicalize{{{option}{' ' if found[1] else '}'}", flag)

    return list(map(disable, flags))


class _Inquiry:
    """Into one pass, from moment `start` to `end`, whose result breaks a law when set against `baseline`."""

    def __init__(self, timeline: Timeline, baseline: State, start: int, end: int) -> None:
        self.timeline, self.baseline, self.start, self.end = timeline, baseline, start, end
        # Running programs is most of the work, so the bisection runs as few as show the fault.
        self.inputs_needed = next((n for n in (1, 4) if check_state(baseline, timeline[end], n).failure), INPUTS)
        self.inputs = max(self.inputs_needed, DEFAULT_BUDGET)
        self.failure = cache(lambda state: check_state(baseline, state, self.inputs).failure)

    def is_broken(self, state: State) -> bool:
        return state != self.baseline and self.failure(state) is not None

    def looks_broken(self, state: State) -> bool:
        if self.timeline[self.end].trouble:
            return state.trouble not in (None, Trouble.REFUSED)
        return check_state(self.baseline, state, self.inputs_needed).failure is not None

    def culprit(self) -> Culprit:
        timeline, start, moment = self.timeline, self.start, self.end
        if timeline[moment].is_unfinished:  # The log ends where that happened, and each look at a hang is slow.
            while moment - 1 > start and timeline[moment - 1].is_unfinished:
                moment -= 1
            if timeline.hangs and moment == timeline.last and (endless := self._endless(start)):
                return endless
        else:
            moment = timeline.first(self.looks_broken, start, moment)
        if moment - 1 > start and self.is_broken(timeline[moment - 1]):  # An earlier fault, of another kind.
            moment = timeline.first(self.is_broken, start, moment - 1)
        before = next(timeline[earlier] for earlier in reversed(range(moment)) if timeline[earlier].text)
        changes = timeline.changes(before, moment)
        if len(changes) > 1 and not self.is_broken(changes[0].after):
            before = changes.pop(0).after
        return self._accuse(changes[0], before, timeline.stops[moment - 1])

    def _endless(self, start: int) -> Culprit | None:
        """Of the patterns that still fire at the end of the log, the first without which the run ends."""
        timeline = self.timeline
        suspects: list[tuple[Change, State, Stop]] = []
        moment = max(start + 1, timeline.last - LAP)
        while len(suspects) < MAX_SUSPECTS and (following := timeline.next_change(moment)):
            before, stop, moment = timeline[moment], timeline.stops[following - 1], following
            if stop.pattern is not None and (changes := timeline.changes(before, moment)):
                suspects.append((changes[0], before, stop))
        if not suspects:
            return None
        ends = (
            (change, before, stop)
            for change, before, stop in suspects
            if not self._run(self._without(change, stop)).is_unfinished
        )
        change, before, stop = next(ends, suspects[0])
        names = commas(dict.fromkeys(short_name(suspect.pattern) for suspect, _, _ in suspects))
        failure = Failure(Law.FINISHES, f"{timeline.end.said} These patterns kept firing: {names}.")
        return self._accuse(change, before, stop, failure)

    def _run(self, flags: Sequence[str]) -> State:
        return self.timeline.compile(self.timeline.text, flags)

    def _without(self, change: Change, stop: Stop) -> list[str]:
        """Only the canonicalizer can disable a pattern. Any pass can be stopped short of one."""
        flags = self.timeline.flags
        if change.pattern and stop.is_canonicalizer and (disabled := without_pattern(flags, change.pattern)) != flags:
            is_heeded = "," not in change.pattern or self._run(disabled) != self._run(flags)
            if is_heeded:
                return disabled
        return [*flags, "--mlir-disable-threading", stop.flag]

    def _accuse(self, change: Change, before: State, stop: Stop, failure: Failure | None = None) -> Culprit:
        timeline, source = self.timeline, self.timeline.source
        first, follower = first_program(timeline.start, source)
        old = follower.follow(first, before.read(source))
        isolated = isolate_fold(timeline, before, self.is_broken) if change.kind is Kind.FOLD else None
        if isolated:
            change = change._replace(after=isolated[1])
        step = make_step(change, old, follower, source)
        op = list(old.walk())[isolated[0]] if isolated else old.find(step.attempt.op_id) or old
        line = f" at line {op.location.line}" if op.location else ""
        op_name, op_label = (change.op_name, change.op_name) if op is old else (op.name, label(op) + line)
        failure = failure or check_state(old, change.after, self.inputs).failure or self.failure(change.after)
        failure = failure or check_state(self.baseline, timeline[self.end], INPUTS).failure
        assert failure
        after = spell(step.after) if change.after.text else ""
        return Culprit(
            failure,
            spell(old),
            after,
            kind=change.kind,
            pass_name=change.pass_name,
            rule=change.pattern,
            op_name=op_name,
            op_label=op_label,
            confirmation=self._confirm(change, stop),
        )

    def _confirm(self, change: Change, stop: Stop) -> str:
        flags = self._without(change, stop)
        action = "pass" if stop.pattern is None else "pattern"
        if stop.flag not in flags:
            how = "With that pattern disabled"
        elif change.kind is Kind.FOLD:
            how = f"A fold cannot be disabled. Stopped before the {action} that led to it"
        else:
            how = f"Stopped before that {action}"
        report = check_state(self.baseline, self._run(flags), self.inputs)
        outcome = "the run still breaks a law, so there is another fault" if report.failure else "no law is broken"
        outcome = "the run finishes and its result verifies" if report.undecided else outcome
        return f"{how}, {outcome}:\n  {self.timeline.compiler.command(self.timeline.source.name, flags)}"
