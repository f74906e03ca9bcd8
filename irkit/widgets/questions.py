"""Predictions and hints. Both are folded HTML, so they give nothing away and work without a kernel."""

from collections.abc import Sequence
from itertools import count

from irkit.draw.markup import Rich, banner, escape, folded, prose
from irkit.draw.text import show
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.question import Question
from irkit.widgets.source import pasteable

_groups = count()


def predict(question: Question) -> Rich:
    """Each option opens its own reply."""
    group, choices = f"irkit-question-{next(_groups)}", []
    for option in question.options:
        reply = banner("good", "Yes.", option.reply) if option.is_right else banner("warn", "No.", option.reply)
        choices.append(
            f'<details class="choice" name="{group}"><summary>{prose(option.text)}</summary>{reply.html}</details>'
        )
    code = show(question.program).html if question.program else ""
    text = "\n".join([question.text, *(f"- {option.text}" for option in question.options)])
    return Rich(f"{code}<p><b>{prose(question.text)}</b> Choose one.</p>{''.join(choices)}", text)


def staged(hints: Sequence[str], solution: str, explanation: str) -> Rich:
    """Each hint holds the next, and the last holds the solution."""
    html = folded("The solution", f"<pre>{escape(solution)}</pre><p>{prose(explanation)}</p>")
    for number, hint in reversed(list(enumerate(hints, 1))):
        html = folded(f"Hint {number}", f"<p>{prose(hint)}</p>{html}")
    return Rich(html, f"{len(hints)} hints and the solution, folded.")


def hints(exercise: Exercise) -> Rich:
    return staged(exercise.hints, pasteable(exercise.solution), exercise.explanation)
