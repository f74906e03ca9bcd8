"""Hunting for faults: feed programs to a compiler, check each result, and shrink and blame each new failure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from time import time

from irkit.dialects import memref
from irkit.ir import ModuleOp, Source, Type, parse, parse_unverified, print_ir
from irkit.judge.generator import generate_with_witness
from irkit.judge.laws import Failure, Law
from irkit.real.compilers import CompilerError
from irkit.real.culprits import INPUTS, Culprit
from irkit.real.finds import Find
from irkit.real.mutate import mutate
from irkit.real.shrink import Meaning, Shrinker, meaning, symptom
from irkit.real.subjects import Command, Specimen, Subject
from irkit.real.timeline import Kind

BATCH = 200
INPUTS_PER_PROGRAM = 4
SEARCH_EVERY = 10  # One generated program in so many gets that search for inputs. The rest get their witness.
GRACE_S = 10  # For the round under way at the deadline, and for shrinking its finds.
SCAFFOLDING = {"builtin.module", "func.func", "func.return", "arith.constant"}


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)  # Why programs were undecided.
    slips: Counter[str] = field(default_factory=Counter)  # Faults in irkit itself, each of which ended a round.

    def add(self, other: "Tally") -> None:
        self.outcomes += other.outcomes
        self.reasons += other.reasons
        self.slips += other.slips

    def __str__(self) -> str:
        return ", ".join(
            f"{self.outcomes[name]} {name}" for name in ("passed", "failed", "undecided", "refused as input")
        )


def _op_names(module: ModuleOp) -> set[str]:
    return {op.name for op in module.walk()} - SCAFFOLDING


def _one_cast(source: Type, target: Type) -> Specimen:
    body = f"%cast = memref.cast %x : {source} to {target}\nreturn %cast : {target}"
    return Specimen.of(parse(f"func.func @main(%x: {source}) -> {target} {{\n{body}\n}}"))


@dataclass
class Hunter:
    subject: Subject
    seed: int = 0
    corpus: Sequence[str] = ()  # Programs to mutate, in place of generated ones.
    deadline: float = float("inf")  # As `time.time()` counts.
    wide_share: float = 0.6  # Of generated programs. The rest keep to the ops that irkit's own passes rewrite.
    finds: list[Find] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

    def programs(self, number: int) -> list[Specimen]:
        rng = Random(f"{self.seed}/{number}")
        if self.corpus:
            return [mutate(rng.choice(self.corpus), rng) for _ in range(BATCH)]
        made = (generate_with_witness(rng, wide=rng.random() < self.wide_share) for _ in range(BATCH))
        return [
            Specimen(module, print_ir(module), witness if place % SEARCH_EVERY else None)
            for place, (module, witness) in enumerate(made)
        ]

    def round(self, number: int) -> Iterator[Find]:
        """Try batch `number` of this seed's programs, and give each new find."""
        try:
            yield from self._try(self.programs(number))
        except (CompilerError, OSError):
            raise
        except Exception as error:  # One odd program must not end a night's work.
            self.tally.slips[f"{error!r} in round {number}"] += 1

    def _try(self, programs: list[Specimen]) -> Iterator[Find]:
        refused = []
        for program, report in zip(programs, self._muted().check(programs, INPUTS_PER_PROGRAM), strict=True):
            if report is None:
                refused.append(program)
                self.tally.outcomes["refused as input"] += 1
            elif report.failure:
                self.tally.outcomes["failed"] += 1
                yield from self.keep(self.investigate(program, report.failure))
            else:
                self.tally.outcomes["undecided" if report.undecided else "passed"] += 1
                self.tally.reasons.update([re.sub(r"^\S+:\d+:\d+: ", "", report.undecided)] if report.undecided else [])
            if time() > self.deadline + GRACE_S:
                return
        yield from self.keep(self._one_way_cast(refused))

    def keep(self, find: Find | None) -> Iterator[Find]:
        if find and all(known.cause != find.cause for known in self.finds):
            self.finds.append(find)
            yield find

    def snapshot(self) -> "Hunter":
        return replace(self, finds=list(self.finds), tally=Tally())

    def _muted(self) -> Subject:
        """A real compiler runs without the patterns already blamed, which would hide the faults behind them."""
        subject = self.subject
        for find in self.finds if isinstance(subject, Command) else ():
            subject = subject.without(find.culprit) or subject
        return subject

    def _looks_known(self, program: Specimen, failure: Failure) -> bool:
        """Blame is dear. What cannot be disabled comes back often, with the same symptom and the ops that it needs."""
        names = _op_names(program.module)
        return any(
            symptom(find.failure) == symptom(failure) and _op_names(find.module) <= names
            for find in self.finds
            if not (isinstance(self.subject, Command) and self.subject.without(find.culprit))
        )

    def investigate(self, program: Specimen, failure: Failure) -> Find | None:
        if self._looks_known(program, failure) or meaning(program.module) is Meaning.NONE_FOUND:
            return None
        muted = self._muted()
        program = program._replace(witness=None)
        if (report := next(muted.check([program], INPUTS))) is None or not report.failure:
            return None  # Its cause was found earlier in this batch.
        shrinker = Shrinker(muted, program, report.failure)
        for _ in shrinker.steps():
            if time() > self.deadline + GRACE_S:
                break
        text = print_ir(parse_unverified(shrinker.best.text, allow_unregistered=True))
        try:
            culprit = self.subject.blame(Source(text, "program.mlir")).culprit
        except CompilerError:  # It is too old to step.
            culprit = Culprit(shrinker.failure, text, kind=Kind.PASS, pass_name=" ".join(self.subject.flags))
        return Find(text, culprit, self.subject.label, list(self.subject.flags)) if culprit else None

    def _one_way_cast(self, refused: list[Specimen]) -> Find | None:
        """A compiler may be stricter than irkit about casts, but law 5 wants it to be so in both directions."""
        if any(find.failure.law is Law.ALGEBRA for find in self.finds):
            return None
        casts = [op for program in refused for op in program.module.walk() if isinstance(op, memref.CastOp)]
        pairs = sorted(((op.source.type, op.result.type) for op in casts), key=lambda pair: len(str(pair)))
        there, back = [_one_cast(a, b) for a, b in pairs], [_one_cast(b, a) for a, b in pairs]
        programs, accepted = there + back, self.subject.accepts(there + back)
        reverse_accepted = accepted[len(there) :] + accepted[: len(there)]
        for program, is_accepted, is_reverse_accepted in zip(programs, accepted, reverse_accepted, strict=True):
            if is_reverse_accepted and not is_accepted:
                failure = Failure(Law.ALGEBRA, "The verifier refuses this cast, but allows it the other way.")
                culprit = Culprit(failure, program.text, op_name="memref.cast", op_label="memref.cast")
                return Find(program.text, culprit, self.subject.label, list(self.subject.flags))
        return None


def run_round(hunt: Hunter, number: int) -> tuple[list[Find], Tally]:
    """One round, as another process runs it."""
    return list(hunt.round(number)), hunt.tally
