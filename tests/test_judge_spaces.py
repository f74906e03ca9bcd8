"""Whatever a lesson invites a learner to try, in its explorer or on its map, the judge tries too."""

import ast
from itertools import combinations, product

import nbformat
import pytest
from lab_browser import NOTEBOOKS

from irkit.bugs import BUGS
from irkit.ir import DEFAULT_RULES, ShapedType, compatible_shapes, parse_type

LESSONS = {
    bug.name: path for bug in BUGS.values() for path in NOTEBOOKS.glob(f"*_bug_{bug.name.replace('-', '_')}.ipynb")
}


def invitations(bug):
    """Run the cells that make the explorer and the map, with stand-ins that only note the settings."""
    found = []

    def explorer(_, presets=None, **__):
        found.extend([{}, *(presets or {}).values()])

    def bug_map(_, rows, columns, label=None, **settings):
        found.extend({**settings, rows[0]: row, columns[0]: column} for row, column in product(rows[1], columns[1]))

    def compatibility_map(_, types):
        pairs = combinations(map(parse_type, types), 2)  # The judge asks about each pair both ways round.
        found.extend({"a": a, "b": b} for a, b in pairs if compatible_shapes(a, b))

    stand_ins = {"Explorer": explorer, "RegroupExplorer": explorer, "MapPicker": lambda *_: None}
    stand_ins |= {"LoopExplorer": explorer, "bug_map": bug_map, "compatibility_map": compatibility_map}
    names = {"bug": bug}
    for cell in nbformat.read(LESSONS[bug.name], as_version=4).cells:
        is_wanted = any(f"{name}(" in cell.source for name in stand_ins)
        for statement in ast.parse(cell.source).body if cell.cell_type == "code" else ():
            if is_wanted or isinstance(statement, ast.Import | ast.ImportFrom):
                exec(ast.unparse(statement), names)
                names |= stand_ins
    return found


def program(bug, changes):
    def read(default, value):
        return parse_type(str(value)) if isinstance(default, ShapedType) else type(default)(value)

    return bug.program(**bug.defaults | {key: read(bug.defaults[key], value) for key, value in changes.items()})


@pytest.mark.parametrize("name", LESSONS)
def test_the_cases_include_the_presets_and_the_map(name):
    bug = BUGS[name]
    cases = list(bug.exercise.cases())
    judged = {case.program for case in cases}
    if name == "unit-stride":
        judged |= {bug.program(case.settings["b"], case.settings["a"]) for case in cases}
    shown = [program(bug, changes) for changes in invitations(bug)]
    assert len(shown) > 10
    missed = [text for text in shown if text not in judged]
    assert [text for text in missed if not bug.exercise.examine(text, DEFAULT_RULES).illegal] == []
