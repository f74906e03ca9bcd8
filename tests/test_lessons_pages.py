"""The notebooks as pages: where their links lead, and what their saved outputs give away."""

import inspect
import re
from itertools import pairwise

import nbformat
import pytest
from bs4 import BeautifulSoup
from lab_browser import NOTEBOOKS
from refresh_notebooks import ANSWER

from irkit.bugs import BUGS, EXERCISES
from irkit.judge.exercise import Exercise
from irkit.primers import buffers, casts, fills, folds, mysteries, strides

PAGES = {path.name: nbformat.read(path, as_version=4) for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
LESSONS = [name for name in PAGES if name < "15"]  # A lesson that is added later stands apart.
START, GLOSSARY, CHECKLIST = "00_start_here.ipynb", "glossary.ipynb", "11_playground.ipynb"
PRIMERS = [part for module in (folds, casts, strides, buffers, fills) for part in vars(module).values()]
SOLUTIONS = [exercise.solution for exercise in [*EXERCISES.values(), *PRIMERS] if isinstance(exercise, Exercise)]
PINNED_SOURCE = r"https://github\.com/llvm/llvm-project/blob/[0-9a-f]{40}/mlir/[\w/.]+#L\d+"


def text_of(name, kind="markdown"):
    return "\n".join(cell.source for cell in PAGES[name].cells if cell.cell_type == kind)


def links(name):
    return re.findall(r"\]\((\w+\.ipynb)(?:#([^)]*))?\)", text_of(name))


def targets(name):
    return {target for target, _ in links(name)}


def visible(output):
    """The text of a saved output that can be read without a click. A picture counts as its plain text."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" not in data:
        return data["text/plain"]
    soup = BeautifulSoup(data["text/html"], "html.parser")
    for hidden in soup.select("style, details:not([open]) > :not(summary)"):
        hidden.extract()
    return soup.get_text()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in links(name):
        headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", LESSONS[1:])
def test_a_lesson_links_to_its_neighbours_and_the_glossary(name):
    number = LESSONS.index(name)
    assert {*LESSONS[number - 1 : number + 2], START, GLOSSARY} - {name} <= targets(name)


@pytest.mark.parametrize("name", LESSONS[1:])
def test_the_course_map_gives_a_lessons_own_time(name):
    minutes = re.search(r"About\s+(\d+)\s+minutes", text_of(name))[1]
    assert re.search(rf"^\| \[.*\]\({name}\) \|.*\| {minutes} \|$", text_of(START), re.MULTILINE)


def test_an_old_link_to_the_glossary_still_leads_there():
    _, section = text_of(START).split("## Glossary\n")
    assert f"]({GLOSSARY})" in section


def test_the_glossary_is_in_order():
    terms = re.findall(r"^\| \[(.*?)\]", text_of(GLOSSARY), re.MULTILINE)
    assert terms == sorted(set(terms), key=str.lower)


@pytest.mark.parametrize("name", LESSONS[1:])
def test_a_lesson_links_to_mlirs_docs(name):
    assert "](https://mlir.llvm.org/docs/" in text_of(name)


@pytest.mark.parametrize("name", [name for name in LESSONS if "_bug_" in name])
def test_each_bug_links_to_its_function_at_a_pinned_commit(name):
    bugs_on_the_page = text_of(name).count("## Case ") or 1
    assert len(re.findall(PINNED_SOURCE, text_of(name))) >= bugs_on_the_page
    assert text_of(name).count("llvm-project/blob/") == len(
        re.findall("llvm-project/blob/[0-9a-f]{40}/", text_of(name))
    )


def test_each_bug_has_earned_a_line_of_the_checklist():
    taught = {bug for bug in BUGS for name in LESSONS if bug.replace("-", "_") in name}
    hunted = {case.bug.name for case in vars(mysteries).values() if isinstance(case, mysteries.Mystery)}
    assert taught | hunted <= set(re.findall(r"`([\w-]+)` \|", text_of(CHECKLIST)))


@pytest.mark.parametrize("name", LESSONS)
def test_no_saved_output_shows_a_solution(name):
    shown = "\n".join(visible(output) for cell in PAGES[name].cells for output in cell.get("outputs", []))
    assert "Passed." not in shown
    for solution in SOLUTIONS:
        code = [line.strip() for line in inspect.getsource(solution).splitlines() if "(" in line]
        secrets = [line for line in code if line not in text_of(name, "code") and not line.startswith('"""')]
        assert not [line for line in secrets if line in shown]


@pytest.mark.parametrize("name", LESSONS)
def test_the_answer_to_a_question_is_saved_folded(name):
    """A cell gives the answer if it runs the program of a prediction, or if the learner was just asked to guess."""
    cells = PAGES[name].cells
    questions = re.findall(r"^predict\((.*)\)", text_of(name, "code"), re.MULTILINE)
    for above, cell in pairwise(cells):
        checks_a_prediction = any(f"{question}.program" in cell.source for question in questions)
        was_announced = "before you run" in above.source and cell.cell_type == "code"
        if checks_a_prediction or was_announced or ANSWER in cell.metadata.get("tags", []):
            assert [visible(output).partition(".")[0] for output in cell.outputs] == ["The saved output"]
