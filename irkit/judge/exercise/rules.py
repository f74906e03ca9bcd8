"""The exercise of writing a rule: it goes in at its seam, and the passes must keep the laws with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from irkit.dialects.func import FuncOp
from irkit.ir import Diagnostic, ModuleOp, Rules, parse, print_ir
from irkit.judge.exercise.exercise import Case, Exercise, Finding, Function
from irkit.judge.exercise.guard import OUTCOME, AnswerError, Returns
from irkit.judge.laws import Failure, Law
from irkit.judge.signatures import check_promises
from irkit.passes import run_passes

INPUTS_PER_PROGRAM = 3


def rule_exercise(
    name: str,
    *,
    seam: Function,
    flags: Sequence[str],
    programs: Callable[[], Iterable[Case | str]],
    job: Callable[[ModuleOp, ModuleOp], str | None] | None,
    hints: tuple[str, ...],
    explanation: str,
    bounds: str,
    task: str = "",
    solution: Function | None = None,
    returns: Returns = OUTCOME,
    probe: Callable[[ModuleOp, Rules], Failure | None] | None = None,
    may_forget_sizes: bool = False,
) -> Exercise:
    """The exercise of filling `seam` so that the passes in `flags` keep the laws on each program.

    `job(before, after)` says in a sentence what the rule left undone, or gives None. With no `job`, a rule that never
    fires passes. Where other rules would cover for this one, `probe(program, rules)` can question it, on a copy.
    Both must take any legal program that the explorer can write. The solution is the seam's default, unless given.
    """

    def cases() -> Iterable[Case]:
        return ((Case(case) if isinstance(case, str) else case)._replace(flags=flags) for case in programs())

    def examine(program: str, rules: Rules) -> Finding:
        from irkit.judge.compare import check_passes  # Loads NumPy, which `irkit-opt --bug` must not.

        try:
            before = parse(program)
        except Diagnostic as error:
            return Finding(illegal=error)
        report = check_passes(before, flags, rules, INPUTS_PER_PROGRAM, may_forget_sizes=may_forget_sizes)
        if report.failure or report.after is None:
            return Finding(report.failure, undecided=None if report.failure else report.undecided)
        if job and (left := job(before, report.after)):
            result = print_ir(report.after, keep_names=True)
            return Finding(Failure(Law.DOES_ITS_JOB, left, details=[("The result", result)]))
        try:
            if probe and (failure := probe(before.clone(), rules)):
                return Finding(failure)
        except AnswerError as error:
            return Finding(error.failure)
        if may_forget_sizes and (loss := _forgotten_size(before, report.after)):
            return Finding(excused=replace(loss, message=f"{loss.message} LLVM does the same, so it passes here."))
        return Finding(undecided=report.undecided)

    def check(answer: Function, case: Case) -> Failure | None:
        finding = examine(case.program, Rules({seam: answer}))
        if finding.illegal:
            raise finding.illegal
        if finding.undecided and not examine(case.program, Rules({seam: solution or seam})).undecided:
            return undone(f"With your rule there is no result to run: {finding.undecided}")
        return finding.failure

    return Exercise(name, solution or seam, hints, explanation, bounds, cases, check, seam, returns, task, examine)


def calls_at(seam: Function, program: ModuleOp, flags: Sequence[str], rules: Rules) -> list[tuple[Any, Any]]:
    """For a probe: the arguments and the answer of each call that the passes make at a seam."""
    calls = []

    def listen(*arguments: Any) -> Any:
        calls.append((arguments, rules[seam](*arguments)))
        return calls[-1][1]

    run_passes(program, flags, rules | Rules({seam: listen}))
    return calls


def undone(message: str) -> Failure:
    return Failure(Law.DOES_ITS_JOB, message)


def _forgotten_size(before: ModuleOp, after: ModuleOp) -> Failure | None:
    for name, old in before.symbols.items():
        new = after.symbols.get(name)
        if isinstance(old, FuncOp) and isinstance(new, FuncOp) and (loss := check_promises(old, new)):
            return loss
    return None
