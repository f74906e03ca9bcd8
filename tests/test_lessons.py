"""The notebooks as a course: their exercises when solved, and the claims that their prose makes."""

import ast
import inspect
import json
import re
from importlib.resources import files

import nbformat
import pytest
from lab_browser import NOTEBOOKS
from nbclient import NotebookClient

from irkit import DYNAMIC, Trace, parse_type
from irkit.bugs import BUGS
from irkit.draw.maps import ONE_WAY, compatibility_map
from irkit.draw.verdict import find_failure
from irkit.judge.laws import Law
from irkit.primers import buffers, casts, folds, reshapes, strides
from irkit.widgets import predict

LESSONS = {path.name: nbformat.read(path, as_version=4) for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
TAUGHT = {name: bug for name in LESSONS for bug in BUGS.values() if bug.name.replace("-", "_") in name}

# In place of the learner's answers, the solutions just as the hints show them.
SOLVE = """
import irkit.widgets
from irkit.widgets.source import pasteable

def solved(judge, solve):
    def with_solution(subject, answer, *rest):
        verdict = judge(subject, solve(subject), *rest)
        assert repr(verdict).startswith("Passed"), verdict
        return verdict
    return with_solution

def pasted(exercise):
    exec(pasteable(exercise.solution), names := {})
    return names[exercise.solution.__name__]

irkit.widgets.judge = solved(irkit.widgets.judge, pasted)
irkit.widgets.pin = solved(irkit.widgets.pin, lambda bug: bug.test_solution)
irkit.widgets.panel.Panel.raise_errors = True
"""
PRESS_EVERY_PRESET = """
for preset in explorer.presets.children[1:]:
    preset.click()
    assert "<svg" in explorer.screen.value or "illegal" in repr(explorer), preset
"""


def sources(name, kind):
    return [cell.source for cell in LESSONS[name].cells if cell.cell_type == kind]


@pytest.mark.parametrize("name", [name for name in LESSONS if "judge(" in "".join(sources(name, "code"))])
def test_a_lesson_runs_solved_with_no_warning(name):
    code = [SOLVE, *sources(name, "code"), *[PRESS_EVERY_PRESET] * (name in TAUGHT)]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)))
    NotebookClient(notebook, kernel_name="python3", store_widget_state=False).execute(cwd=NOTEBOOKS)
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    passes = [output for output in outputs if output.get("data", {}).get("text/plain", "").startswith("Passed")]
    assert len(passes) == len(re.findall(r"^(?:judge|pin)\(", "\n".join(code), re.MULTILINE)) > 0
    assert not [output for output in outputs if output.get("name") == "stderr"]


@pytest.mark.parametrize("name", TAUGHT)
def test_the_exercise_cell_holds_the_faulty_rule(name):
    statements = [ast.dump(node) for code in sources(name, "code") for node in ast.parse(code).body]
    assert ast.dump(ast.parse(inspect.getsource(TAUGHT[name].faulty)).body[0]) in statements


@pytest.mark.parametrize("name", [name for name in TAUGHT if "real_builds(" in "".join(sources(name, "code"))])
def test_the_recorded_builds_ran_the_lessons_program(name):
    """If this fails, run tools/record_builds.py."""
    bug = TAUGHT[name]
    recorded = json.loads(files("irkit.bugs").joinpath("recorded.json").read_bytes())[bug.name]
    assert (recorded["program"], recorded["flags"]) == (bug.example, bug.flags)


@pytest.mark.parametrize(
    "question",
    [folds.OUTS, folds.FOLDS, casts.SAFE, casts.TWO_UNKNOWNS, strides.ONE_ROW, buffers.LATE_READ, reshapes.GAPS]
    + [bug.question for bug in TAUGHT.values() if bug.question],
)
def test_a_prediction_has_one_right_option_and_hides_its_replies(question):
    shown = predict(question)
    visible = re.sub(r"</summary>.*?</details>", "", shown.html) + shown.text
    assert sum(option.is_right for option in question.options) == 1
    assert "banner" not in visible and " open" not in shown.html.replace(" opens", "")
    assert not any(option.reply in visible for option in question.options)


@pytest.mark.parametrize(
    ("name", "fixed", "law", "settings"),
    [
        (
            "transpose-cast",
            False,
            Law.VERIFIES,
            {"source": "memref<1xf32>", "cast": "memref<?xf32>", "permutation": (0,)},
        ),
        ("unranked-source", False, Law.FINISHES, {"rhs": "tensor<?x?xf32>"}),
        (
            "unit-stride",
            False,
            Law.ALGEBRA,
            {"a": "memref<1x?xf32, strided<[8, 2]>>", "b": "memref<?x1xf32, strided<[3, 1]>>"},
        ),
        ("element-type", False, Law.VERIFIES, {"scratch": "tensor<4xi32>"}),
        ("ranked-return", True, Law.FORGETS_NOTHING, {"source": "tensor<?xf32>", "result": "tensor<7xf32>"}),
    ],
)
def test_the_answers_to_the_challenges(name, fixed, law, settings):
    bug = BUGS[name]
    program = bug.program(**bug.defaults | {k: parse_type(v) if isinstance(v, str) else v for k, v in settings.items()})
    assert find_failure(Trace(program, bug.flags) if fixed else Trace(program, bug.flags, bug.rules)).law is law


def test_the_peek_through_the_cast_adds_nothing():
    def no_peek(op):
        pairs = (
            pair
            for value, loops in zip(op.operands, op.loops, strict=True)
            if loops
            for pair in zip(loops, value.type.shape, strict=True)
        )
        return {loop: size for loop, size in pairs if size is not DYNAMIC}

    assert BUGS["unranked-source"].exercise.judge(no_peek).passed


def test_only_the_faulty_compatibility_map_is_lopsided():
    grids = compatibility_map(BUGS["unit-stride"], ["memref<1xf32, strided<[2]>>", "memref<?xf32>"]).grids
    assert [cells[1][0].kind is ONE_WAY for cells in grids.values()] == [True, False]


def test_the_element_type_error_blames_the_line_that_real_mlir_blames():
    bug = BUGS["element-type"]
    assert "%scratch = tensor.empty" in str(Trace(bug.example, bug.flags, bug.rules).error)
