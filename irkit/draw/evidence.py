"""What real builds of MLIR printed for a lesson's program, beside what irkit prints."""

import json
from importlib.resources import files

from irkit.bugs.bug import Bug
from irkit.draw.markup import Rich, row, titled
from irkit.draw.text import show
from irkit.ir import DEFAULT_RULES, Diagnostic, Rules, print_ir
from irkit.passes import run_passes


def irkit_answer(bug: Bug, rules: Rules) -> str:
    try:
        return print_ir(run_passes(bug.example, bug.flags, rules)).strip()
    except Diagnostic as error:
        return str(error)


def real_builds(bug: Bug, faulty: str, fixed: str) -> Rich:
    """Two of the builds in `bugs/recorded.json`: one beside irkit's faulty rule, and one beside its fixed rule."""
    recorded = json.loads(files("irkit.bugs").joinpath("recorded.json").read_bytes())[bug.name]
    builds = {answer["build"]: answer for answer in recorded["builds"]}
    shown = Rich()
    for build, ours, rules in ((faulty, f"irkit with `--bug={bug.name}`", bug.rules), (fixed, "irkit", DEFAULT_RULES)):
        # The notes under a real error repeat the op in generic form.
        real = builds[build]["text"].split("\n<stdin>:")[0]
        recorded_by, answer = f"{build} ({builds[build]['version']}), recorded", irkit_answer(bug, rules)
        pair = {recorded_by: real, f"{ours}, just now": answer}
        if real.replace("<stdin>", "<input>") == answer:
            pair = {f"{recorded_by}, and {ours}, just now: word for word the same": real}
        html = row(*(titled(title, show(text).html) for title, text in pair.items()))
        shown += Rich(html, "\n".join(f"{title}:\n{text}" for title, text in pair.items()))
    return shown
