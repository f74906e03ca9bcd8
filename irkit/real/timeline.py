"""One run of a real compiler, which can be stopped before any pass and before any try of a pattern.

The log lists those stops. Debug counters let only the actions before one of them run, so moment `n` is the program
that the first `n` stops leave. Folds are not actions: they run at every moment, until none fits.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from irkit.ir import Source
from irkit.real.compilers import GENERIC, HOW_TO_GET_ONE, LOG, WITH_LOCATIONS, Compiler, CompilerError, reading_flags
from irkit.real.identity import essence
from irkit.real.log import Stop, as_option, ends_in_a_pattern, read_log
from irkit.real.processes import MAX_OUTPUT_BYTES
from irkit.real.states import State, Trouble

Progress = Callable[[float, str], None]
STEPPING = ["--mlir-disable-threading", *WITH_LOCATIONS]
FOLDS_ONLY = ["--canonicalize", "--mlir-debug-counter=apply-pattern-count=0"]
ENDLESS_LOG_BYTES = 1 << 20  # Of a run that does not end: enough for many laps.
MAX_REPLAYS = 6


class Kind(StrEnum):
    PATTERN = "pattern"
    FOLD = "fold"
    DEAD_CODE = "dead code"
    PASS = "pass"
    PATTERN_AND_FOLDS = "pattern and folds"  # Where the compiler cannot be stopped between the two.


class Change(NamedTuple):
    kind: Kind
    pass_name: str
    pattern: str
    op_name: str
    after: State


def alike(one: State, other: State) -> bool:
    if not (one.text and other.text):
        return one.trouble is other.trouble
    return one.text == other.text or essence(one.module) == essence(other.module)


class Timeline:
    def __init__(self, compiler: Compiler, source: Source, flags: Sequence[str]) -> None:
        self.compiler, self.source, self.flags = compiler, source, list(flags)
        self.reading = list(dict.fromkeys([*reading_flags(flags), "--allow-unregistered-dialect"]))
        self.progress: Progress = lambda done, text: None
        self.runs = 2  # To check the flags, and to read the program.
        self.text = source.text
        compiler.check(flags, stepping=True)
        self.start = compiler.read(source, [*flags, "--mlir-disable-threading", Stop(0, 0, "").flag])
        self.end = self.compile(self.text, flags)
        if self.hangs:  # Logging is slow, so each moment that gets logged in this time can be reached in it.
            self.compiler = replace(compiler, timeout=compiler.timeout / 4)
        log = self._log()
        *self.stops, rest = read_log(log)
        if not self.stops and not alike(self.start, self.end):
            said = f" {self.end.said}" if self.end.said else ""
            raise CompilerError(f"{compiler.name} logs no pass, so it cannot be stepped.{said} {HOW_TO_GET_ONE}")
        self._ends_in_a_pattern = self.end.is_unfinished and ends_in_a_pattern(log)
        if self.end.is_unfinished:
            self.stops.append(rest)
        elif self.end.trouble is Trouble.INVALID:  # With the verifier off, later passes have run too.
            self.end = self._before(rest)
        self._moments = {0: self.start, self.last: self.end}

    @property
    def hangs(self) -> bool:
        return self.end.trouble is Trouble.HANG

    @property
    def last(self) -> int:
        """The moment of the end. If that never comes, it lies beyond the log."""
        return len(self.stops)

    def _log(self) -> str:
        self.runs += 1
        flags, limit = [*self.flags, *STEPPING, GENERIC, LOG], ENDLESS_LOG_BYTES if self.hangs else MAX_OUTPUT_BYTES
        run = self.compiler.run(self.text, flags, limit, unbuffered=self.end.is_unfinished)
        if (run.flooded or run.timed_out) and not self.hangs:
            raise CompilerError("this run tries too many patterns to be logged; `irkit reduce` can shrink the program")
        return run.stdout

    def compile(self, text: str, flags: Sequence[str]) -> State:
        self.runs += 1
        return self.compiler.compile(text, [*flags, *STEPPING])

    def _before(self, stop: Stop) -> State:
        return self.compile(self.text, [*self.flags, stop.flag])

    def _report(self, moment: int, what: str) -> None:
        self.progress(moment / max(self.last, 1), f"{self.compiler.name}, run {self.runs + 1}: {what}")

    def __getitem__(self, moment: int) -> State:
        if moment not in self._moments:
            self._report(moment, f"up to action {moment} of {self.last}")
            self._moments[moment] = self._before(self.stops[moment])
        return self._moments[moment]

    def first(self, holds: Callable[[State], bool], after: int, until: int) -> int:
        """By bisection, a moment at which `holds` starts to be true. It is false at `after`, and true at `until`."""
        moments = range(after + 1, until)
        return moments.start + bisect_left(moments, True, key=lambda moment: holds(self[moment]))

    def next_change(self, moment: int) -> int | None:
        """The first later moment with another program. A pass that gives up without its patterns shows none."""
        now = self[moment]

        def differs(state: State) -> bool:
            return state != now and (state.trouble is not Trouble.REFUSED or state == self.end)

        stride = 8  # Look near first: most changes are close together, and a far look can miss one that is undone.
        while moment < self.last:
            ahead = min(moment + stride, self.last)
            if differs(self[ahead]):
                return self.first(differs, moment, ahead)
            moment, stride = ahead, 4 * stride
        return None

    def changes(self, before: State, moment: int) -> list[Change]:
        """What leads from `before` to this moment: a pass, some folds, a pattern, or a pattern and then some folds."""
        stop, after = self.stops[moment - 1], self[moment]
        if stop.pattern is None or self[moment - 1].trouble is Trouble.REFUSED:
            self._report(moment, "telling folds from the rest of the pass")
            only_folds = stop.is_canonicalizer or (not before.trouble and alike(self.fold(before), after))
            return [Change(Kind.FOLD if only_folds else Kind.PASS, stop.pass_name, "", "", after)]
        if alike(before, after) and before.trouble is after.trouble:
            return []
        change = Change(Kind.PATTERN_AND_FOLDS, stop.pass_name, stop.pattern, stop.op_name, after)
        if after.is_unfinished and self._ends_in_a_pattern and moment == self.last - 1:
            return [change._replace(kind=Kind.PATTERN)]
        self._report(moment, "telling the pattern from the folds after it")
        if not stop.is_canonicalizer or before.trouble or not (between := self._replay(before, stop.pattern, after)):
            return [change]
        if alike(between, after):
            return [change._replace(kind=Kind.PATTERN)]
        return [change._replace(kind=Kind.PATTERN, after=between), Change(Kind.FOLD, stop.pass_name, "", "", after)]

    def fold(self, state: State, *flags: str) -> State:
        return self.compile(state.text, [*self.reading, *FOLDS_ONLY, *flags])

    def _replay(self, before: State, pattern: str, after: State) -> State | None:
        """The program between a pattern and the folds that follow it.

        The canonicalizer can be told to stop at its first rewrite. That is the rewrite in question if folds lead from
        there to `after`; if not, the pattern also fits an earlier op, whose tries are then skipped.
        """
        once = "max-num-rewrites=1 max-iterations=1 region-simplify=disabled"
        only = f" enable-patterns={as_option(pattern)}" if pattern else ""
        skipped = 0
        for _ in range(MAX_REPLAYS):
            counter = f"--mlir-debug-counter=apply-pattern-skip={skipped}"
            flags = [*self.reading, f"--canonicalize={once}{only}", counter]
            between = self.compile(before.text, flags)
            if between.trouble is Trouble.REFUSED or alike(between, before):
                if not only:
                    return None
                only, skipped = "", 0  # This build cannot be given that name.
                continue
            if alike(between, after) or (between.text and self._folds_lead(between, after)):
                return between
            self.runs += 1
            counts = self.compiler.run(before.text, [*flags, *STEPPING, "--mlir-print-debug-counter"]).stderr
            skipped = max(map(int, re.findall(r"apply-pattern *: \{(\d{1,9})", counts)), default=0)
        return None

    def _folds_lead(self, between: State, after: State) -> bool:
        if between.trouble:  # Not every build can be made to read this back. A pattern that breaks it needs no help.
            return True
        folded = self.fold(between)
        # A pass that runs on one function at a time has not yet folded the later ones.
        return alike(folded, after) or (not after.trouble and alike(folded, self.fold(after)))
