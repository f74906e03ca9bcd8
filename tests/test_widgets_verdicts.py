"""No verdict outlives what it was about, or disagrees with the judge or with the picture beside it."""

from itertools import product

import pytest
from bs4 import BeautifulSoup
from panels import LESSONS, explorer, press

from irkit import Trace, declined
from irkit.bugs import BUGS
from irkit.draw.maps import bug_map, compatibility_map
from irkit.judge.laws import Law
from irkit.primers import mysteries
from irkit.widgets import CopyLab, Hunt, MapPicker, StrideLab, TypeSets, judge
from irkit.widgets.mystery import first_wrong_step

WRONG_ANSWERS = [
    ("unranked-source", lambda *_: {}),
    ("element-type", lambda *_: None),
    ("ranked-return", lambda value: value),
    ("unit-stride", lambda a, b: all(a.shape[d] == b.shape[d] == 1 or a.strides == b.strides for d in range(a.rank))),
    ("unit-stride", lambda a, b: True),
    *((name, BUGS[name].faulty) for name in LESSONS),
]


@pytest.mark.parametrize(("name", "answer"), WRONG_ANSWERS)
def test_the_explorer_says_what_the_judge_said(name, answer):
    panel = explorer(name)
    judgement = judge(BUGS[name].exercise, answer, panel)
    judgement.load.click()
    failure = judgement.verdict.failure
    assert f"This breaks law {failure.law.number}" in repr(panel) and failure.message in " ".join(repr(panel).split())


def test_a_stretch_does_not_take_the_place_of_the_fix():
    bug, panel = BUGS["transpose-cast"], explorer("transpose-cast")
    judge(bug.exercise, bug.faulty, panel)
    judge(bug.stretch, lambda op, rewriter: declined("not written yet"), panel)
    panel.rule.value = "yours"
    assert "breaks law 2" in repr(panel)
    panel.rule.value = "your stretch"
    assert "breaks law 6" in repr(panel)
    judge(bug.stretch, None, panel)
    assert panel.rule.options == ("faulty", "fixed", "yours") and "breaks law 2" in repr(panel)


@pytest.mark.parametrize("name", ["transpose-cast", "unit-stride"])
def test_each_cell_of_a_map_loads_in_the_explorer_with_the_same_verdict(name):
    bug, panel = BUGS[name], explorer(name)
    types = ["memref<1xf32, strided<[2]>>", "memref<?xf32, strided<[3]>>", "memref<4xf32, strided<[3]>>"]
    if name == "unit-stride":
        map = compatibility_map(bug, types)
    else:
        types = ["memref<2x3xf32>", "memref<?x3xf32>", "memref<4x3xf32>"]
        map = bug_map(bug, ("source", types), ("cast", types))
    picker, broken = MapPicker(map, panel), 0
    for (rule, grid), row, column in product(enumerate(map.grids.values()), range(3), range(3)):
        picker.rule.index, picker.row.index, picker.column.index = rule, row, column
        picker.load.click()
        assert [editor.text.value for editor in panel.editors.values()] == [types[row], types[column]]
        if grid[row][column].kind.sign == "X":
            broken += 1
            assert "breaks law" in repr(panel)
        elif rule:
            assert "breaks law" not in repr(panel)
    assert broken and panel in picker.children


EDITS = {
    "A": {"%signal[0]": "%signal[%start]"},
    "B": {"tensor<2xf32>": 'tensor<2xf32, "packed">'},
    "C": {"tensor<3xf32>": "tensor<1x3xf32>"},
    "D": {"memref<2x": "memref<1x", "!c = memref<?xf32, strided<[3]": "!c = memref<?xf32, strided<[2]"},
}


def reproduce(hunt, case):
    for old, new in EDITS[case].items():
        hunt.program.value = hunt.program.value.replace(old, new)


def blame(hunt, step):
    hunt.steps.slider.value = step + 1
    press(hunt, "Blame this step")


@pytest.mark.parametrize("case", EDITS)
def test_a_hunt_gives_nothing_away_and_keeps_no_old_verdict(case):
    hunt = Hunt(mystery := getattr(mysteries, f"CASE_{case}"))
    assert repr(hunt).startswith("1 of 3")
    reproduce(hunt, case)
    assert repr(hunt).startswith("2 of 3") and "breaks law" not in repr(hunt)
    hunt.law.value = Law.ALGEBRA
    assert "Not that one" in repr(hunt)
    hunt.law.value = mystery.bug.law
    press(hunt, "Blame this step")
    assert "this is the whole run" in repr(hunt)
    culprit = first_wrong_step(Trace(hunt.program.value, mystery.bug.flags, mystery.bug.rules), mystery.bug.flags)
    blame(hunt, culprit - 1 if culprit else 1)
    assert repr(hunt).startswith("3 of 3") and "that is the law" not in repr(hunt)
    assert mystery.bug.name not in hunt.screen.value
    hunt.steps.slider.value = culprit + 1
    assert repr(hunt).startswith("3 of 3: that is the law")
    press(hunt, "Blame this step")
    assert repr(hunt).startswith("Found")
    exec(BeautifulSoup(hunt.screen.value, "html.parser").select_one(".copyable").text, names := {})
    assert not hunt.exercise.judge(names[mystery.bug.faulty.__name__]).passed
    press(hunt, "Reset")
    reproduce(hunt, case)
    assert repr(hunt).startswith("2 of 3")


def test_a_hunt_wants_a_program_that_can_run():
    hunt = Hunt(mysteries.CASE_D)
    hunt.law.value = Law.VERIFIES
    a, b, c = "memref<2xf32, strided<[3]>>", "memref<2xf32, strided<[?]>>", "memref<?xf32, strided<[5]>>"
    casts = f"%b = memref.cast %a : {a} to {b}\n%c = memref.cast %b : {b} to {c}"
    hunt.program.value = f"func.func @f(%a: {a}) -> {c} {{\n{casts}\nreturn %c : {c}\n}}"
    assert repr(hunt).startswith("1 of 3: close") and hunt.accuse.disabled


def test_types_of_different_elements_share_nothing_in_any_picture():
    sets = TypeSets()
    press(sets, "element types clash")
    page = BeautifulSoup(sets.screen.value, "html.parser")
    assert "No tensor has both types" in page.text and not page.select(".both")
    links = [link.split(" contains ") for link in page.svg["aria-label"].split("; ")]
    assert {(outer[-3:], inner[-3:]) for outer, inner in links} == {("f32", "f32"), ("f16", "f16")}


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [('"x"', '"y"', "legal, although the encodings differ"), (None, '"y"', "asserts an encoding")],
)
def test_an_encoding_has_a_row(a, b, words):
    sets = TypeSets()
    sets.load({"a": f"tensor<2xf32, {a}>" if a else "tensor<2xf32>", "b": f"tensor<2xf32, {b}>"})
    assert words in repr(sets) and f"encoding: {a or '?'} to {b}" in repr(sets)


def test_the_copy_lab_explains_each_copy_and_draws_the_order():
    lab = CopyLab()
    controls = lab.read, lab.write, lab.layout_option
    for *values, lab.read_only.value in product(*(control.options for control in controls), (False, True)):
        lab.read.value, lab.write.value, lab.layout_option.value = values
        verdict, _, text = repr(lab).partition("\n")
        assert ("memref.copy %x" in text) == ("is the write itself" in verdict)
        assert ("memref.copy %old" in text) == verdict.startswith("A copy")
        assert ("memref.alloc" in text) != verdict.startswith("No copy")
        badges = BeautifulSoup(lab.screen.value, "html.parser").select("text.badge")
        order = ["2 read", "3 write"] if lab.read.value == "before the write" else ["2 write", "3 read"]
        assert [badge.text for badge in sorted(badges, key=lambda b: float(b["y"]))] == ["1 definition", *order]


@pytest.mark.parametrize(
    ("type", "words", "is_drawn"),
    [
        ("f32", "`view[]` is in slot `0`. 1 element in 1 slot.", True),
        ("2x2x2x3xf32", "`0 + i*12 + j*6 + k*3 + l*1`", True),
        ("8x8x4xf32", "256 elements in 256 slots", True),
        ("3xf32, strided<[-1], offset: ?>", "[2 1 0]", True),
        ("1x4xf32, strided<[9223372036854775807, 1]>", "4 elements in 4 slots", True),
        ("3xf32, strided<[-1]>", "`0 + i*-1`. This view reaches from slot -2", False),
        ("8x8x8x8xf32", "`0 + i*512 + j*64 + k*8 + l*1`", False),
        ("1x1x1x1x2xf32", "+ i4*1`", False),
        ("0x3xf32", "`0 + i*3 + j*1`. A size is 0", False),
    ],
)
def test_every_view_gives_its_formula(type, words, is_drawn):
    lab = StrideLab()
    lab.editor.text.value = f"memref<{type}>"
    assert words in repr(lab) and ("<svg" in lab.screen.value) == is_drawn


def test_a_typed_number_takes_its_place_on_the_slider_and_goes_with_reset():
    lab = StrideLab()
    slider = lab.editor.strides[0]
    usual = slider.options
    lab.editor.text.value = "memref<3xf32, strided<[-1], offset: 2>>"
    assert [label for label, _ in slider.options[:3]] == ["?", "-1", "0"]
    press(lab, "Reset")
    assert slider.options == usual
