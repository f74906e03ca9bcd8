"""Hunting for bugs: feed generated programs to a compiler, check each result, and shrink each new failure."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from random import Random

from irkit.dialects import memref
from irkit.ir import Type, parse, print_ir
from irkit.judge.generator import generate
from irkit.judge.laws import Failure, Law
from irkit.real.subjects import Compiler
from irkit.real.shrink import smaller

BATCH = 40
SCAFFOLDING = {"builtin.module", "func.func", "func.return", "arith.constant"}


def symptom(failure: Failure) -> tuple[Law | None, str]:
    """The failure without its types, names and numbers. One wrong result can show in many ways, so those are alike."""
    particulars = r"(?:tensor|memref)<.*>|\('\w+'\)|[@%]\w+|\d+"
    return failure.law, "" if failure.law is Law.SAME else re.sub(particulars, "", failure.message)


def _ops(failure: Failure) -> set[str]:
    return {op.name for op in parse(failure.program or "").walk()} - SCAFFOLDING


def _one_cast(source: Type, target: Type) -> str:
    body = f"%cast = memref.cast %x : {source} to {target}\nreturn %cast : {target}"
    return print_ir(parse(f"func.func @main(%x: {source}) -> {target} {{\n{body}\n}}"))


class Hunt:
    def __init__(self, compiler: Compiler, seed: int) -> None:
        self.compiler, self.rng = compiler, Random(seed)
        self.finds: list[Failure] = []
        self.passed = self.failed = self.undecided = self.refused = 0

    def round(self, out_of_time: Callable[[], bool] = lambda: False) -> Iterator[Failure]:
        """Try one batch of programs, and give each new kind of failure, shrunk for as long as there is time."""
        programs = [print_ir(generate(self.rng)) for _ in range(BATCH)]
        accepted = self.compiler.accepts(programs)
        refused = [program for program, fine in zip(programs, accepted, strict=True) if not fine]
        self.refused += len(refused)
        for failure in self._one_way_casts(refused):
            if self._is_new(failure):
                self.finds.append(failure)
                yield failure
        programs = list(compress(programs, accepted))
        for program, report in zip(programs, self.compiler.check(programs), strict=True):
            self.passed += report.passed
            self.undecided += bool(report.undecided)
            self.failed += bool(report.failure)
            if report.failure and self._is_new(failure := replace(report.failure, program=program)):
                failure = self._shrink(failure, out_of_time)
                self.finds.append(failure)
                yield failure
            if out_of_time():
                return

    def _is_new(self, failure: Failure) -> bool:
        """A failure is taken for a known one if it has the same symptom, and all the ops that that one needs."""
        return not any(symptom(known) == symptom(failure) and _ops(known) <= _ops(failure) for known in self.finds)

    def _shrink(self, failure: Failure, out_of_time: Callable[[], bool]) -> Failure:
        while not out_of_time():
            variants = smaller(failure.program or "")
            variants = list(compress(variants, self.compiler.accepts(variants)))
            for variant, report in zip(variants, self.compiler.check(variants), strict=True):
                if report.failure and symptom(report.failure) == symptom(failure):
                    failure = replace(report.failure, program=variant)
                    break
                if out_of_time():
                    break
            else:
                break
        return failure

    def _one_way_casts(self, refused: list[str]) -> Iterator[Failure]:
        """A compiler may be stricter than irkit about casts, but law 5 wants it to be so in both directions."""
        casts = [op for program in refused for op in parse(program).walk() if isinstance(op, memref.CastOp)]
        pairs = sorted(((op.source.type, op.result.type) for op in casts), key=lambda pair: len(str(pair)))
        programs = [_one_cast(*ends) for a, b in pairs for ends in ((a, b), (b, a))]
        accepted = self.compiler.accepts(programs) if programs else []
        for number, program in enumerate(programs):
            if not accepted[number] and accepted[number ^ 1]:
                yield Failure(Law.ALGEBRA, "The verifier refuses this cast, but allows it the other way.", program)
