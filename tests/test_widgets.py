"""Every control of every widget, driven from Python."""

import gc
import itertools

import ipywidgets as w
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from panels import LESSONS, PANELS, controls, explorer, positions, press

from irkit import DYNAMIC
from irkit.bugs import BUGS
from irkit.draw.memory import transposed_views
from irkit.widgets import CopyLab, Explorer, StrideLab, judge
from irkit.widgets.panel import Nonsense, Panel
from irkit.widgets.type_editor import TypeEditor


@pytest.mark.parametrize("name", PANELS)
def test_no_control_leaves_a_panel_dead_or_stale(name):
    for number in range(len(controls(PANELS[name]()))):
        panel = PANELS[name]()
        control = controls(panel)[number]
        for move in [None] if isinstance(control, w.Button) else positions(control):
            setattr(control, *move) if move else control.click()
            shown = panel.screen.value
            panel.refresh()
            assert panel.screen.value == shown, f"{control!r} left an old picture"


@pytest.mark.parametrize("name", LESSONS)
def test_each_type_control_changes_the_picture(name):
    for key in explorer(name).editors:
        for number in range(1, len(controls(explorer(name).editors[key]))):
            panel = explorer(name)
            control, seen = controls(panel.editors[key])[number], {panel.screen.value}
            for move in positions(control)[:4]:
                setattr(control, *move)
                seen.add(panel.screen.value)
            assert len(seen) > 1, f"{control!r} does nothing"


@pytest.mark.parametrize("name", LESSONS)
def test_the_faulty_rule_breaks_its_law_and_the_fixed_rule_does_not(name):
    panel = explorer(name)
    assert f"breaks law {BUGS[name].law.number}" in repr(panel)
    panel.rule.value = "fixed"
    assert "breaks law" not in repr(panel)


def test_the_rules_that_declined_stay_in_view_while_the_types_and_the_step_change():
    panel = explorer("transpose-cast")
    panel.rule.value = "fixed"
    assert "fold_cast_into_transpose on" not in panel.screen.value
    panel.steps.declined.value = True
    assert "fold_cast_into_transpose on" in panel.screen.value
    panel.editors["source"].sizes[0].value = 7
    assert "fold_cast_into_transpose on" in panel.screen.value
    panel.rule.value = "faulty"
    press(panel, "First step")
    assert "Rules that declined on the way to this step" in panel.screen.value


def test_presets_and_reset():
    panel = Explorer(BUGS["transpose-cast"], {"cube": {"cast": "memref<?x?x?xf32>", "permutation": (2, 0, 1)}})
    start = panel.screen.value
    press(panel, "cube")
    assert panel.settings["permutation"] == (2, 0, 1)
    assert "rank: 2 to 3, they clash" in repr(panel)
    press(panel, "Reset")
    assert panel.screen.value == start


def test_sliders_write_the_text_and_the_text_moves_the_sliders():
    editor = TypeEditor("t", "memref<2x3xf32, 1>")
    editor.sizes[1].value = 5
    assert (editor.text.value, editor.strides[0].value) == ("memref<2x5xf32, 1>", 5)
    editor.strides[1].value = DYNAMIC
    editor.offset.value = 4
    assert editor.text.value == "memref<2x5xf32, strided<[5, ?], offset: 4>, 1>"
    editor.rank.value = 3
    editor.element.value = "bf16"
    assert editor.text.value == "memref<2x5x?xbf16, strided<[5, ?, ?], offset: 4>, 1>"
    editor.strided.value = False
    editor.rank.value = "*"
    assert editor.text.value == "memref<*xbf16, 1>"
    editor.text.value = "memref<100 x ? x i1, strided<[-7, 1]>>"
    assert [editor.sizes[0].value, editor.strides[0].value, editor.element.value] == [100, -7, "i1"]


def test_a_slider_repairs_a_mistyped_text():
    editor = TypeEditor("t", "tensor<2xf32>")
    editor.text.value = "tensor<2y"
    with pytest.raises(Nonsense, match="column 9: expected 'x'"):
        assert editor.type
    editor.sizes[0].value = 4
    assert str(editor.type) == "tensor<4xf32>"


PIECES = ["tensor<", "memref<", "2x", "?x", "0x", "1x", "*x", "999999x", "f32", "i1", "index", "bf16", "!a.b", ">"]
PIECES += [
    ", strided<[",
    "?",
    "-3",
    "0",
    "1, ",
    "]>",
    "], offset: 7>",
    ", 1",
    ', "<b>"',
    ", affine_map<(i) -> (i mod 2)>",
]
TYPE_TEXTS = st.one_of(
    st.text(max_size=12),
    st.lists(st.sampled_from(PIECES), max_size=9).map("".join),
    st.from_regex(
        r"(tensor|memref)<(\*x|([01239?]x){0,5})(f32|i8|index|none|f80|complex<f32>)"
        r"(, strided<\[(-?[0-4?])?(, [0-4?]){0,2}\](, offset: [-9]?[1?])?>)?(, 2|, \"a\")?>",
        fullmatch=True,
    ),
)


@pytest.mark.parametrize("name", [*LESSONS, "type sets", "strides"])
def test_any_text_in_a_type_box_gets_an_answer(name):
    panel = PANELS[name]()
    boxes = [control for control in controls(panel) if isinstance(control, w.Text)]

    @settings(max_examples=150, derandomize=True, database=None, deadline=None)
    @given(st.sampled_from(boxes), TYPE_TEXTS, st.booleans())
    def type_in(box, text, reset):
        if reset:
            press(panel, "Reset")
        panel.shown = None
        box.value = text + " " if text == box.value else text
        assert "banner" in panel.shown.html

    type_in()


def test_the_stepper_shows_each_rule_and_then_the_whole_run():
    stepper = PANELS["stepper"]()
    for attempt in stepper.trace.fired:
        assert repr(stepper).startswith("Step") and attempt.op_label in repr(stepper).splitlines()[0]
        press(stepper, "Next step")
    assert repr(stepper).startswith("All is well")
    press(stepper, "First step")
    assert repr(stepper).startswith("Step 1 of")


def test_a_fault_in_drawing_is_shown_and_the_panel_goes_on(monkeypatch):
    monkeypatch.setattr(Panel, "raise_errors", False)
    for error, words in ((ZeroDivisionError, "fault in irkit"), (KeyboardInterrupt, "Interrupted")):
        faults = [error]

        def picture(faults=faults, **settings):
            if faults:
                raise faults.pop()
            return transposed_views(**settings)

        panel = Explorer(BUGS["transpose-cast"], picture=picture)
        assert words in panel.screen.value
        panel.editors["source"].sizes[0].value = 4
        assert "memref<4x3xf32>" in repr(panel)


@pytest.mark.parametrize("name", LESSONS)
def test_a_counterexample_loads_in_the_explorer(name):
    bug, panel = BUGS[name], explorer(name)
    judgement = judge(bug.exercise, bug.faulty, panel)
    judgement.load.click()
    assert panel.rule.options == ("faulty", "fixed", "yours") and panel.rule.value == "yours"
    assert panel.settings == judgement.verdict.failure.settings
    assert f"breaks law {bug.law.number}" in repr(panel)
    assert panel in judgement.children
    assert repr(judge(bug.exercise, bug.exercise.solution, panel)).startswith("Passed")
    assert "breaks law" not in repr(panel)


def test_a_counterexample_that_the_controls_cannot_express():
    panel = explorer("ranked-return")
    judge(BUGS["ranked-return"].exercise, lambda value: value, panel).load.click()
    assert "@fresh" in repr(panel)
    panel.editors["result"].sizes[0].value = 7
    assert "@checked" in repr(panel)


def corrupt(op, rewriter):
    op.operands.clear()


def misspell(op, rewriter):
    return rewriter.set_attribute(op, "permutation", (1, 0))


def spin(op, rewriter):
    while True:
        pass


@pytest.mark.parametrize(
    "answer", [corrupt, misspell, spin, lambda op, rewriter: 1 / 0, lambda op, rewriter: "no", lambda: 0]
)
def test_a_wild_answer_leaves_the_explorer_working(answer):
    panel = explorer("transpose-cast")
    judgement = judge(BUGS["transpose-cast"].exercise, answer, panel)
    assert repr(judgement).startswith("Not yet")
    judgement.load.click()
    assert judgement.verdict.failure.message in " ".join(repr(panel).split())
    panel.rule.value = "fixed"
    press(panel, "Reset")
    assert repr(panel).startswith("Nothing changed")


def test_an_attribute_of_the_wrong_kind_is_the_answers_fault_on_any_op():
    verdict = judge(
        BUGS["encoding-loop"].exercise, lambda op, rewriter: rewriter.set_attribute(op, "static_sizes", (2,))
    )
    assert "Your function damaged the IR" in repr(verdict)


def test_the_copy_comes_and_goes():
    lab = CopyLab()
    assert repr(lab).startswith("A copy") and all(role in lab.screen.value for role in ("definition", "write", "read"))
    lab.write.value = "every element"
    assert repr(lab).startswith("A new buffer") and "memref.copy" not in repr(lab)
    lab.read.value = "before the write"
    assert repr(lab).startswith("No copy") and "memref.alloc" not in repr(lab)
    lab.read_only.value = True
    assert "read-only" in repr(lab) and "memref.alloc" in repr(lab)


def test_the_stride_picture_agrees_with_numpy():
    lab = StrideLab()
    press(lab, "offset")
    assert "slots [5, 6, 9, 10]" in repr(lab) and "[[ 5  6]\n [ 9 10]]" in repr(lab)
    press(lab, "overlap")
    assert "12 elements in 6 slots" in repr(lab)


def test_an_open_stride_is_not_drawn_as_an_overlap():
    lab = StrideLab()
    lab.editor.text.value = "memref<2x3xf32, strided<[1, ?]>>"
    assert "6 elements in 6 slots" in repr(lab)


def test_a_thousand_changes_leak_nothing():
    panel = explorer("transpose-cast")
    sizes = itertools.count(1)

    def change(times):
        for _ in range(times):
            panel.editors["source"].text.value = f"memref<{next(sizes)}x3xf32>"
        gc.collect()
        return sum(isinstance(x, w.Widget) for x in gc.get_objects()), len(gc.get_objects())

    widgets, objects = change(300)  # Until the bounded caches are full.
    assert change(1000) == (widgets, pytest.approx(objects, abs=1000))


@pytest.mark.parametrize("name", PANELS)
def test_every_control_has_words_to_be_named_by(name):
    assert [control for control in controls(PANELS[name]()) if not (control.description or control.tooltip)] == []
