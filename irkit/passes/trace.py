"""The trace: each rule that fired, with the program before and after, and why the rules before it declined."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from irkit.ir import DEFAULT_RULES, ModuleOp, Operation, Rules, parse_unverified, print_ir, verify
from irkit.ir.diagnostics import Diagnostic, VerificationError
from irkit.passes.greedy import RewriteLoop
from irkit.passes.manager import run_in_place
from irkit.passes.pipeline import Pipeline, parse_pipeline
from irkit.passes.rewriter import Outcome, Rewriter
from irkit.support.collector import no_full_collections

SNAPSHOT_BUDGET = 20_000  # Ops copied in one run. Steps past it are fetched by running again.
NEARBY = 4  # Steps kept on each side of one that is fetched, since a reader goes back as well as on.


class Attempt(NamedTuple):
    """One rule, tried on one op. With no fields set, it stands for a change that no one rule made."""

    pass_name: str = ""
    rule: str = ""
    kind: str = ""  # "fold", "pattern", "dead code", "bufferize", "clean-up" or "analysis".
    op_id: int | None = None
    op_label: str = ""
    reason: str = ""  # Why it declined, if it did.

    def __repr__(self) -> str:
        return f"{self.rule} on {self.op_label}" + (f": {self.reason}" if self.reason else "")


@dataclass(frozen=True, repr=False)
class Step:
    """One rule that fired. An op has the same `id`, and a value the same name, in `before` and `after`."""

    attempt: Attempt
    declined: list[Attempt]  # Since the step before.
    before: ModuleOp
    after: ModuleOp
    rules: Rules

    @cached_property
    def _contents(self) -> list[dict[int, object]]:
        def content(op: Operation) -> object:
            return [(value.name, value.type) for value in op.operands + op.results], op.attributes

        return [{op.id: content(op) for op in module.walk()} for module in (self.before, self.after)]

    @property
    def created(self) -> set[int]:
        return self._contents[1].keys() - self._contents[0].keys()

    @property
    def erased(self) -> set[int]:
        return self._contents[0].keys() - self._contents[1].keys()

    @property
    def changed(self) -> set[int]:
        before, after = self._contents
        return {id for id in before.keys() & after.keys() if before[id] != after[id]}

    @cached_property
    def error(self) -> VerificationError | None:
        """What the verifier would say now. Calls are not checked: a callee is bufferized before its callers."""
        try:
            for op in self.after.body:
                if op.is_isolated:
                    verify(op, self.rules)
        except VerificationError as error:
            return error
        return None

    def __repr__(self) -> str:
        return repr(self.attempt)


class FreshNames:
    """A name is never used twice, so it means one value through the whole trace."""

    def __init__(self, first: ModuleOp) -> None:
        self.taken = {value.name for op in first.walk() for value in (*op.results, *op.block_arguments)}
        self.clashes = Counter[str]()

    def take(self, stem: str) -> str:
        name = stem
        while name in self.taken:
            name = f"{stem}_{self.clashes[stem]}"
            self.clashes[stem] += 1
        self.taken.add(name)
        return name

    def name_results(self, op: Operation) -> None:
        name = self.take(op.result_name or op.name.rpartition(".")[2]) if op.results else ""
        for number, result in enumerate(op.results):
            result.name = f"{name}#{number}" if number else name


class Recorder:
    """Listens to a rewriter, and copies the program around each of the `wanted` steps, while the budget lasts."""

    def __init__(self, original: ModuleOp, rules: Rules, wanted: range) -> None:
        self.snapshot, self.module = original, original.clone()  # The passes work on `module`.
        self.rules, self.first = rules, wanted.start
        self.pass_name = ""
        self.fired: list[Attempt] = []
        self.declined: list[Attempt] = []
        self.steps: dict[int, Step] = {}
        self.names = FreshNames(original)
        self.last = min(wanted.stop - 1, self.first + max(NEARBY, SNAPSHOT_BUDGET // len(list(original.walk()))))

    def record(self, rule: str, kind: str, op: Operation, outcome: Outcome) -> None:
        attempt = Attempt(self.pass_name, rule, kind, op.id, label(op), outcome.reason)
        if not outcome.applied:
            self.declined.append(attempt)
            return
        number = len(self.fired)
        self.fired.append(attempt)
        if self.first - 1 <= number <= self.last:
            before, self.snapshot = self.snapshot, self.module.clone()
            if number >= self.first:
                self.steps[number] = Step(attempt, self.declined, before, self.snapshot, self.rules)
        self.declined = []


def label(op: Operation) -> str:
    """A short way to name an op to a reader."""
    if isinstance(name := op.attributes.get("sym_name"), str):
        return f"@{name}"
    return f"%{op.result.name} ({op.name})" if op.results and op.result.name else op.name


class Trace:
    """A run of passes as a sequence of steps. A failure is not raised: it is in `error`.

    `before` is the input and `after` is the program where the run ended, valid or not. `declined` has the rules
    that were tried after the last step.
    """

    def __init__(self, program: ModuleOp | str, pipeline: Pipeline, rules: Rules = DEFAULT_RULES) -> None:
        self.before = parse_unverified(program) if isinstance(program, str) else program
        self.stages, self.rules = parse_pipeline(pipeline), rules
        recorder, self.error = self._run(range(SNAPSHOT_BUDGET))
        self.after, self.fired, self.declined = recorder.module, recorder.fired, recorder.declined
        self._steps = recorder.steps
        if isinstance(self.error, RewriteLoop):
            self._keep_one_lap()

    @no_full_collections()
    def _run(self, wanted: range) -> tuple[Recorder, Diagnostic | None]:
        recorder = Recorder(self.before, self.rules, wanted)
        try:
            verify(recorder.module, self.rules)
            for stage in self.stages:
                recorder.pass_name = stage.name
                run_in_place(recorder.module, stage, Rewriter(self.rules, recorder))
        except Diagnostic as error:
            return recorder, error
        return recorder, None

    def _keep_one_lap(self) -> None:
        """End at the first step that brings back a program seen before."""
        seen = {print_ir(self.before)}
        for number, step in self._steps.items():
            if (text := print_ir(step.after)) in seen:
                self.fired, self.after, self.declined = self.fired[: number + 1], step.after, []
                return
            seen.add(text)

    def __len__(self) -> int:
        return len(self.fired)

    def __getitem__(self, number: int) -> Step:
        if (number := range(len(self))[number]) not in self._steps:
            self._steps = self._run(range(max(0, number - NEARBY), number + NEARBY + 1))[0].steps
        return self._steps[number]

    def __iter__(self) -> Iterator[Step]:
        for number in range(len(self)):
            if number not in self._steps:
                self._steps = self._run(range(number, len(self)))[0].steps
            yield self._steps[number]

    def __repr__(self) -> str:
        lines = [f"{number}. {attempt}" for number, attempt in enumerate(self.fired, 1)] or ["no rule fired"]
        return "\n".join([*lines, f"error: {self.error.message}"] if self.error else lines)
