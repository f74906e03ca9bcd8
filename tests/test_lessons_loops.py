"""Lesson 13: what its prose claims, its pictures, and its widget."""

import ast

import nbformat
import numpy as np
import pytest
from lab_browser import NOTEBOOKS
from panels import press
from test_passes_loops import random_program

from irkit import Trace, parse, parse_type, print_ir, run_passes
from irkit.bugs import BUGS
from irkit.bugs.loop_programs import Body
from irkit.dialects.linalg import LinalgOp
from irkit.draw.nesting import loop_nest, show_nesting
from irkit.judge.compare import check_passes
from irkit.judge.interpreter import UndefinedBehaviour, run
from irkit.judge.laws import Law
from irkit.judge.pin import pin
from irkit.widgets import LoopExplorer, Trips

BUG = BUGS["loop-cast"]
CODE = [c.source for c in nbformat.read(NOTEBOOKS / "13_bug_loop_cast.ipynb", 4).cells if c.cell_type == "code"]
TEXTS = {
    line.targets[0].id: line.value.value
    for source in CODE
    for line in ast.parse(source).body
    if isinstance(line, ast.Assign) and isinstance(line.value, ast.Constant)
}
PLAYERS = [1, 2, 3, 4]


@pytest.mark.parametrize(("first_map", "axis"), [("(d0, d1)", 1), ("(d1, d0)", 0)])
def test_the_python_beside_a_generic_computes_the_same(first_map, axis):
    module = parse(TEXTS["sums"].replace("-> (d0, d1)", f"-> {first_map}"))
    names = {"matrix": np.arange(9).reshape(3, 3) ** 2, "zeros": np.zeros(3, int)}
    [result] = run(module, list(names.values()))
    exec(loop_nest(next(op for op in module.walk() if isinstance(op, LinalgOp))), names)
    assert list(names["sums"]) == list(result) == list(names["matrix"].sum(axis))


@pytest.mark.parametrize("index", ["d0 ceildiv 2", "(d0 + 1) floordiv 2", "(d0 ceildiv 2 + 1) mod 2"])
def test_the_python_beside_a_generic_divides_as_its_map_does(index):
    module = parse(f"""
        func.func @f(%row: tensor<3xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {{
          %picked = linalg.generic
              {{indexing_maps = [affine_map<(d0) -> ({index})>, affine_map<(d0) -> (d0)>],
               iterator_types = ["parallel"]}}
              ins(%row : tensor<3xi32>) outs(%out : tensor<4xi32>) {{
          ^bb0(%x: i32, %old: i32):
            linalg.yield %x : i32
          }} -> tensor<4xi32>
          return %picked : tensor<4xi32>
        }}""")
    names = {"row": np.array([5, 6, 7]), "out": np.zeros(4, int)}
    [result] = run(module, list(names.values()))
    exec(loop_nest(next(op for op in module.walk() if isinstance(op, LinalgOp))), names)
    assert list(names["picked"]) == list(result)


def test_the_boxes_nest_as_the_program_does():
    lines = show_nesting(TEXTS["sums"]).text.splitlines()
    depths = [((len(line) - len(line.lstrip())) // 2, line.split()[0]) for line in lines]
    assert depths == [*enumerate(["op", "region", "block"] * 2), (6, "op"), (6, "op"), (3, "op")]


def test_an_even_tile_makes_a_cast_that_the_other_rules_push_out():
    trace = Trace(TEXTS["even"], "canonicalize")
    assert "tensor.cast" in print_ir(trace[0].after)
    assert "tensor.cast" not in print_ir(trace.after) and "?" not in print_ir(trace.after)


def test_four_honest_rules_erase_the_loop_and_every_step_verifies():
    trace = Trace(BUG.example, BUG.flags, BUG.rules)
    first, *honest = [attempt.rule for attempt in trace.fired if attempt.kind != "dead code"]
    assert first == "for_op_tensor_cast_folder" and not any(step.error for step in trace)
    assert honest == [
        *("extract_slice_cast_folder", "tensor_cast_extract_slice"),
        *("fold_whole_slice", "drop_unchanged_iter_args"),
    ]
    assert "scf.for" not in print_ir(trace.after)
    assert [list(run(program, [PLAYERS, 3])[0]) for program in (BUG.example, trace.after)] == [[1], PLAYERS]
    assert list(run(trace[0].after, [PLAYERS, 0])[0]) == PLAYERS
    with pytest.raises(UndefinedBehaviour):
        run(trace[0].after, [PLAYERS, 4])


@pytest.mark.parametrize(("players", "is_lucky"), [("tensor<?x3xi32>", True), ("tensor<4x?xi32>", False)])
def test_the_answer_to_the_challenge(players, is_lucky):
    program = BUG.program(parse_type(players), parse_type("tensor<?x?xi32>"), Body.CUT)
    assert Trace(program, BUG.flags, BUG.rules).fired[0].rule == "for_op_tensor_cast_folder"
    assert (BUG.exercise.examine(program, BUG.rules).failure is None) == is_lucky


@pytest.mark.parametrize(("knockout", "mark"), [(None, None), ("?", None), (None, "4"), ("?", "4")])
def test_the_lessons_test_needs_both_of_its_lines(knockout, mark):
    test = TEXTS["test"]
    for name, size in (("knockout", knockout), ("mark", mark)):
        check = f"// CHECK: scf.for {{{{.*}}}} -> (tensor<{size}xi32>)\n" if size else ""
        test = test.replace(f"func.func @{name}\n", f"func.func @{name}\n{check}")
    assert pin(BUG, test).passed == bool(knockout and mark)


def test_on_generated_loops_only_the_bug_changes_a_result():
    modules = [parse(random_program(seed)) for seed in range(15)]
    assert not any(check_passes(module, BUG.flags).failure for module in modules)
    failures = [check_passes(module, BUG.flags, BUG.rules).failure for module in modules]
    assert {failure.law for failure in failures if failure} == {Law.SAME}


def test_the_widget_steps_through_the_trips_to_the_result():
    panel, seen = Trips(TEXTS["tiled"], tile=4), []
    for _ in range(3):
        seen += [line.split(" | ")[2:4] for line in repr(panel).splitlines() if line.startswith("%part")]
        press(panel, "Next trip")
    assert seen == [["tensor<?xi32>", size] for size in "442"]
    assert repr(panel).startswith("After 3 trips.")
    assert (panel.back.disabled, panel.next.disabled) == (False, True)
    panel.numbers["tile"].value = 0
    assert repr(panel).startswith("Before the first trip the run stops.")


def test_the_widget_stops_at_the_false_cast_unless_it_never_runs():
    panel = Trips(Trace(BUG.example, BUG.flags, BUG.rules)[0].after, rounds=4)
    assert "undefined" not in repr(panel)
    press(panel, "Next trip")
    assert repr(panel).startswith("On trip 2 the run stops.")
    assert repr(panel).endswith("tensor.cast | tensor<4xi32> | undefined behaviour")
    panel.numbers["rounds"].value = 0
    assert repr(panel).startswith("After 0 trips.")


def test_the_widget_says_when_there_is_no_loop():
    assert "has no scf.for" in repr(Trips(run_passes(BUG.example, BUG.flags, BUG.rules)))


@pytest.mark.parametrize(("body", "false"), [(Body.CUT, 3), (Body.DOUBLE, 3), (Body.WRITE, 0), (Body.COPY, 0)])
def test_the_explorers_picture_marks_the_trips_that_the_exact_type_is_false_of(body, false):
    explorer = LoopExplorer(BUG)
    explorer.load({"body": body})
    assert (repr(explorer).count("is false"), repr(explorer).count("is true")) == (false, 4 - false)
