"""`irkit reduce`."""

import pytest
from real_cases import CONVERTING, SLICE, STRIDED_PAD, among_others, each_compiler, needs, saved

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.ir import parse, print_ir
from irkit.judge.compare import check_pair
from irkit.judge.generator import generate
from irkit.real import editing, shrink
from irkit.real.blame import blame
from irkit.real.shrink import Shrinker, count_ops, removable

# The fault sits in a branch in a loop, between ops whose syntax only the compiler knows.
NESTED = """func.func @g(%v: f32, %a: tensor<4xf32>, %b: tensor<4xi32>, %n: index, %c: i1) -> (tensor<4xi32>, f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %wide = vector.broadcast %v : f32 to vector<2xf32>
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%ints = %b, %sum = %v) -> (tensor<4xi32>, f32) {
    %x = vector.reduction <add>, %wide : vector<2xf32> into f32
    %next = scf.if %c -> tensor<4xi32> {
      %copied = scf.execute_region -> tensor<4xi32> {
        %filled = linalg.fill ins(%x : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
        %made = linalg.copy ins(%filled : tensor<4xf32>) outs(%ints : tensor<4xi32>) -> tensor<4xi32>
        scf.yield %made : tensor<4xi32>
      }
      scf.yield %copied : tensor<4xi32>
    } else {
      scf.yield %ints : tensor<4xi32>
    }
    %more = arith.addf %sum, %x : f32
    scf.yield %next, %more : tensor<4xi32>, f32
  }
  return %r#0, %r#1 : tensor<4xi32>, f32
}
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run(program, compiler, *options, flags=("--canonicalize",)):
        return main(
            ["reduce", saved(tmp_path, program), "--opt", compiler, *options, "--", *flags]
        ), *capsys.readouterr()

    return run


@each_compiler
def test_regions_and_unknown_ops_go(run, compiler):
    status, result, _ = run(NESTED, compiler)
    assert status == 0 and [op.name for op in removable(parse(result))] == ["linalg.fill", "linalg.copy"]


@each_compiler
def test_a_wrong_result_stays_defined_and_keeps_its_culprit(run, compiler):
    other_fault = BUGS["wrong-unit-dim"].example
    status, result, said = run(among_others(STRIDED_PAD, 4) + other_fault, compiler)
    module = parse(result)
    assert status == 0 and count_ops(module) == 3 and check_pair(module, module).passed and "Law 3" in said
    assert "FoldInsertPadIntoFill" in blame(result, "--canonicalize", compiler).culprit.rule


@needs("mlir-opt-22")
def test_a_crash_is_reduced_and_blamed(run):
    crash = """func.func @c(%m: memref<?xi32>, %n: index) -> memref<2x?x?xi32> {
      %one = arith.constant 1 : index
      %r = memref.expand_shape %m [[0, 1, 2]] output_shape [2, %n, %one] : memref<?xi32> into memref<2x?x?xi32>
      return %r : memref<2x?x?xi32>
    }"""
    status, result, said = run(among_others(crash, 2), "mlir-opt-22", flags=["--expand-strided-metadata"])
    assert status == 0 and "crashed" in said and "memref.expand_shape" in result and count_ops(parse(result)) <= 2
    culprit = blame(result, "--expand-strided-metadata", "mlir-opt-22").culprit
    assert culprit.kind == "pattern" and "ReshapeFolder" in culprit.rule


def test_a_while_loop_loses_what_it_does_not_need():
    text = """func.func @f(%c: i1, %a: f32, %b: i8) -> f32 {
      %r:2 = scf.while (%x = %a, %y = %b) : (f32, i8) -> (i8, f32) {
        scf.condition(%c) %y, %x : i8, f32
      } do {
      ^bb0(%p: i8, %q: f32):
        scf.yield %q, %b : f32, i8
      }
      return %r#1 : f32
    }"""
    (loop,) = removable(module := parse(text))
    editing.drop_while_result(loop, 0)
    editing.drop_while_operand(loop, 1)
    assert "(f32) -> f32" in print_ir(parse(print_ir(module)))


@pytest.mark.parametrize("name", ["transpose-cast", "unranked-source", "encoding-loop", "call-drops-offset"])
def test_irkits_own_bugs_are_reduced(run, name):
    bug = BUGS[name]
    status, result, _ = run(bug.example, f"irkit-opt --bug={name}", flags=bug.flags)
    assert status == 0 and count_ops(parse(result)) <= count_ops(parse(bug.example))
    assert run(result, f"irkit-opt --bug={name}", flags=bug.flags)[:2] == (0, result)


@needs("mlir-opt-22")
def test_a_program_that_does_not_fail_leaves_the_output_file_alone(run, tmp_path):
    (out := tmp_path / "out.mlir").write_text("mine")
    status, result, said = run(SLICE, "mlir-opt-22", "-o", str(out))
    assert (status, result, out.read_text()) == (2, "", "mine") and "does not fail" in said
    assert run(CONVERTING, "mlir-opt-22", "-o", str(out))[:2] == (0, "") and "linalg.copy" in out.read_text()
    assert run(CONVERTING, "mlir-opt-22", "-o", str(tmp_path / "no" / "such"))[0] == 2


@needs("mlir-opt-22")
def test_ctrl_c_gives_the_best_so_far(run, monkeypatch):
    def interrupted(self, steps=Shrinker.steps):
        start = self.best
        next(_ for _ in steps(self) if self.best is not start)
        raise KeyboardInterrupt

    monkeypatch.setattr(Shrinker, "steps", interrupted)
    program = among_others(CONVERTING, 8)
    status, result, said = run(program, "mlir-opt-22")
    assert status == 130 and "Stopped at" in said
    assert 2 < count_ops(parse(result)) < count_ops(parse(program)) and "linalg.copy" in result


def test_no_edit_of_a_generated_program_raises_or_touches_the_original():
    for seed in range(12):
        program = shrink.Specimen.of(generate(seed, wide=True))
        shrinker = Shrinker(None, program, None)
        variants = [variant for edits in shrinker._rounds() for _, variant in shrinker._variants(edits, 0)]
        assert shrink.Specimen.of(program.module).text == program.text
        assert all(parse(variant.text) for variant in variants)
        assert variants or count_ops(program.module) == 0
