"""The judge's answer to a regression test."""

from irkit.bugs import Bug
from irkit.draw.markup import Rich, banner, folded, row, titled
from irkit.draw.text import show
from irkit.judge import pin as pinning


def pin(bug: Bug, test: str) -> Rich:
    """Run a FileCheck test with the bug and with the fix. A good one fails the first and passes the second."""
    result = pinning.pin(bug, test)
    wrong = ("With that mistake", result.with_near_miss) if result.with_near_miss else ("With the bug", result.with_bug)
    trials = dict([wrong, ("With the fix", result.with_fix)])
    outputs = [
        titled(f"{title}, the test {trial.outcome}", show(f"{trial.output}\n{trial.complaint}").html)
        for title, trial in trials.items()
        if trial
    ]
    verdict = banner("good", "Passed.", result.message) if result.passed else banner("bad", "Not yet.", result.message)
    return verdict + Rich(row(*outputs))


def pin_solution(bug: Bug) -> Rich:
    return Rich(folded("One test that pins it", show(bug.test_solution or "").html), "A test, folded.")
