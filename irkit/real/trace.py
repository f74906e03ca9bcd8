"""The trace of a real compiler: the steps of `irkit.passes.Trace`, each fetched when it is first asked for."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import Self

from irkit.ir import DEFAULT_RULES, Diagnostic, ModuleOp, Operation, ParseError, Source, parse_unverified, print_ir
from irkit.judge.compare import Report
from irkit.passes import Attempt, Step
from irkit.passes.trace import label
from irkit.real import recording
from irkit.real.compilers import Compiler, choose_compiler, split_command
from irkit.real.identity import Follower
from irkit.real.log import short_name
from irkit.real.recording import Recording
from irkit.real.states import State, check_state
from irkit.real.timeline import Change, Kind, Progress, Timeline, alike
from irkit.support.whole_files import write_whole

CAPTIONS = {
    Kind.PATTERN: "The pattern `{pattern}` rewrites `{op}`.",
    Kind.PATTERN_AND_FOLDS: (
        "The pattern `{pattern}` rewrites `{op}`. Folds may have followed, and cannot be told apart from it here."
    ),
    Kind.FOLD: "A fold, which has no name, changes `{op}`. All the folds that fit run in one step.",
    Kind.DEAD_CODE: "Nothing uses `{op}`, so it is erased, with all else that is unused.",
    Kind.PASS: "The pass `{pass_name}` does this outside any pattern that can be stepped.",
}


@dataclass(frozen=True, repr=False)
class RealStep(Step):
    state: State  # What the compiler made of it. After a crash or a hang, `after` is `before`.
    source: Source

    @cached_property
    def error(self) -> Diagnostic | None:  # type: ignore[override]
        return self.state.error(self.source, self.after)

    @property
    def caption(self) -> str:
        attempt = self.attempt
        return CAPTIONS[Kind(attempt.kind)].format(
            pattern=short_name(attempt.rule), op=attempt.op_label, pass_name=attempt.pass_name
        )

    def __repr__(self) -> str:
        attempt = self.attempt
        if attempt.kind == Kind.PASS:
            return f"the pass {attempt.pass_name}"
        return f"{short_name(attempt.rule) if attempt.rule else attempt.kind} on {attempt.op_label}"


def first_program(start: State, source: Source) -> tuple[ModuleOp, Follower]:
    """The input as the compiler read it, with the user's names if irkit can read the user's text."""
    module = start.read(source)
    with suppress(ParseError):
        written = parse_unverified(source, allow_unregistered=True)
        return (follower := Follower(written)).follow(written, module), follower
    return module, Follower(module)


def make_step(change: Change, before: ModuleOp, follower: Follower, source: Source) -> RealStep:
    after = follower.follow(before, change.after.read(source)) if change.after.text else before
    step = Step(Attempt(), [], before, after, DEFAULT_RULES)
    erased, changed, kind = step.erased, step.changed, change.kind
    if kind is Kind.FOLD and erased and not changed and not step.created:
        kind = Kind.DEAD_CODE
    touched = [op for op in before.walk() if op.id in erased or op.id in changed]

    def was_replaced(op: Operation) -> bool:
        return op.id in erased and any(user.id not in erased for result in op.results for user in result.users)

    def is_the_root(op: Operation) -> tuple[bool, bool, bool]:
        return op.name.removeprefix("func.") == change.op_name.removeprefix("func."), was_replaced(op), op.id in changed

    root = max(reversed(touched) if kind is Kind.DEAD_CODE else touched, key=is_the_root, default=before)
    rule = change.pass_name if kind is Kind.PASS else change.pattern
    op_label = label(root) if touched else change.op_name or "the program"
    attempt = Attempt(change.pass_name, rule, kind, root.id, op_label, "")
    return RealStep(attempt, [], before, after, DEFAULT_RULES, change.after, source)


def read_flags(flags: str | Sequence[str]) -> list[str]:
    """As for irkit's own passes, a text is either flags or a pipeline."""
    if not isinstance(flags, str):
        return list(flags)
    if not (text := flags.strip()) or text.startswith("-"):
        return split_command(text)
    return [f"--pass-pipeline={text if text.startswith(('builtin.module', 'any(')) else f'builtin.module({text})'}"]


class RealTrace:
    """A run of a real compiler as a sequence of steps, or a recording of one.

    `len` and `fired` cover the steps fetched so far, which are all of them once `complete` is true. `progress` is
    called before each run of the compiler. If it raises, or at Ctrl-C, the trace keeps what it has and can go on.
    """

    rules = DEFAULT_RULES
    declined: Sequence[Attempt] = ()

    def __init__(
        self, program: str | Source | ModuleOp, flags: str | Sequence[str], compiler: str | Compiler | None = None
    ) -> None:
        text = print_ir(program, keep_names=True) if isinstance(program, ModuleOp) else program
        source = Source(text) if isinstance(text, str) else text
        compiler = choose_compiler(compiler)
        timeline = Timeline(compiler, source, read_flags(flags))
        run = Recording(compiler.name, compiler.version, timeline.flags, source.text, timeline.start, [], timeline.end)
        self._begin(run, source, timeline)

    def _begin(self, run: Recording, source: Source, timeline: Timeline | None) -> None:
        self._run, self._source, self._timeline = run, source, timeline
        self._moment: int | None = 0 if timeline else None  # How far the search has come; None at the end.
        self._steps: list[RealStep] = []
        self.program, self.flags, self.is_recording = run.program, run.flags, timeline is None
        self.progress: Progress = lambda done, text: None
        self.before, self._follower = first_program(run.start, source)
        self._end = self.before
        if run.end.text:
            self._end = deepcopy(self._follower).follow(self.before, run.end.read(source))

    # The whole run

    @property
    def label(self) -> str:
        return f"{'a recording of ' if self.is_recording else ''}{self._run.compiler} ({self._run.version})"

    @property
    def command(self) -> str:
        return f"{self._run.compiler} {shlex.join(['input.mlir', *self.flags])}"

    @property
    def after(self) -> ModuleOp:
        return self._steps[-1].after if self.complete and self._steps else self._end

    @property
    def error(self) -> Diagnostic | None:
        return self._run.end.error(self._source, self.after)

    @cached_property
    def changed(self) -> bool:
        return not alike(self._run.start, self._run.end)

    @cached_property
    def report(self) -> Report:
        return check_state(self.before, self._run.end)

    # Its steps

    @property
    def complete(self) -> bool:
        return self._moment is None and len(self._steps) == len(self._run.changes)

    @property
    def fired(self) -> list[Attempt]:
        return [step.attempt for step in self._steps]

    def fetch(self, number: int) -> bool:
        """Find the steps up to this one. False if there are not that many."""
        changes = self._run.changes
        while len(self._steps) <= number and not self.complete:
            if len(self._steps) == len(changes):
                self._search()
            else:
                before = self._steps[-1].after if self._steps else self.before
                self._steps.append(make_step(changes[len(self._steps)], before, self._follower, self._source))
        return number < len(self._steps)

    def _search(self) -> None:
        timeline, changes = self._timeline, self._run.changes
        assert timeline and self._moment is not None
        timeline.progress, before = self.progress, timeline[self._moment]
        if (moment := timeline.next_change(self._moment)) is not None:
            after = timeline[moment]
            found = timeline.changes(before, moment)
            is_second_lap = timeline.hangs and any(alike(after, change.after) for change in changes)
            changes += found
            if is_second_lap or not after.text or after == timeline.end:
                moment = None
        self._moment = moment

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, number: int) -> RealStep:
        if number < 0:
            return list(self)[number]
        if not self.fetch(number):
            raise IndexError(f"the trace has {len(self)} steps")
        return self._steps[number]

    def __iter__(self) -> Iterator[RealStep]:
        return (self._steps[number] for number in takewhile(self.fetch, count()))

    def __repr__(self) -> str:
        lines = [f"{self.label}:", *(f"{number}. {step}" for number, step in enumerate(self._steps, 1))]
        if not self.complete:
            lines.append("(later steps have not been fetched)")
        elif not self._steps:
            lines.append("nothing changed")
        return "\n".join([*lines, f"error: {self._run.end.said}"] if self._run.end.trouble else lines)

    # Recordings

    def dumps(self) -> str:
        """All of the trace as text. This fetches every step."""
        list(self)
        return recording.dumps(self._run)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.dumps())

    @classmethod
    def loads(cls, text: str | bytes, name: str = "this text") -> Self:
        run, trace = recording.loads(text, name), cls.__new__(cls)
        trace._begin(run, Source(run.program), timeline=None)
        trace.fetch(len(run.changes))
        return trace

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls.loads(Path(path).read_bytes(), os.fspath(path))
