"""`irkit check` and `irkit hunt`."""

import shlex
import shutil
import sys

import pytest

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.ir import Rules, parse, print_ir
from irkit.judge.laws import Law
from irkit.passes import run_passes
from irkit.real.subjects import Command, Irkit
from irkit.real.hunt import Hunt

BUG = BUGS["wrong-unit-dim"]
RIGHT, WRONG = (print_ir(run_passes(BUG.example, BUG.flags, rules)) for rules in (Rules(), BUG.rules))
READ_ONLY = """func.func @f(%a: tensor<f32>, %b: tensor<f32> {bufferization.writable = false}) -> tensor<f32> {
  %c = bufferization.materialize_in_destination %a in %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}"""
needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs Debian's mlir-22-tools")


@pytest.mark.parametrize(
    ("after", "status", "said"),
    [
        (RIGHT.encode(), 0, "No difference on 64 inputs"),
        (RIGHT.replace("\n", "\r\n").encode("utf-8-sig"), 0, "No difference"),
        (WRONG.encode(), 1, "The result after"),
        (RIGHT.replace("[1, 0, 0]", "[9, 0, 0]").encode(), 1, "Law 2"),
        (RIGHT.replace("return", '"my.op"() : () -> ()\nreturn').encode(), 3, "cannot run 'my.op'"),
        (b"func.func @f(", 2, "after.mlir:1:"),
        (RIGHT.encode("utf-16"), 2, "UTF-16"),
        (b"ML\xefR\x01", 2, "bytecode"),
        (None, 2, "after.mlir"),
    ],
)
def test_check(tmp_path, capsys, after, status, said):
    (tmp_path / "before.mlir").write_text(BUG.example)
    if after is not None:
        (tmp_path / "after.mlir").write_bytes(after)
    assert main(["check", str(tmp_path / "before.mlir"), str(tmp_path / "after.mlir")]) == status
    captured = capsys.readouterr()
    assert said in (captured.err if status == 2 else captured.out)


def first_find(compiler, wanted, rounds=150):
    hunt = Hunt(compiler, seed=0)
    return next(find for _ in range(rounds) for find in hunt.round() if wanted(find))


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_hunt_finds_each_bug_and_shrinks_it(bug):
    def is_this_bug(find):
        fixed = Irkit(bug.flags, Rules())
        return find.law is bug.law and next(fixed.check([find.program])).passed

    find = first_find(Irkit(bug.flags, bug.rules), is_this_bug)
    assert len(list(parse(find.program).walk())) <= 10


@needs_mlir
def test_a_hunt_rediscovers_ranked_return_in_mlir_22():
    find = first_find(
        Command(["mlir-opt-22"], BUGS["ranked-return"].flags, 60), lambda find: "its rank" in find.message
    )
    assert "<*x" in find.program


@needs_mlir
def test_real_errors_are_told_from_refusals():
    def report(program, flags):
        return next(Command(["mlir-opt-22"], flags, 60).check([print_ir(parse(program))]))

    chain = "%b = memref.cast %a : memref<3xf32> to memref<?xf32>\n%c = memref.cast %b : memref<?xf32> to memref<5xf32>"
    program = f"func.func @f(%a: memref<3xf32>) -> memref<5xf32> {{\n{chain}\nreturn %c : memref<5xf32>\n}}"
    assert report(program, ["--canonicalize"]).failure.law is Law.VERIFIES
    assert report(BUG.example, ["--canonicalize"]).failure.law is Law.SAME
    assert "not bufferizable" in report(READ_ONLY, BUGS["ranked-return"].flags).undecided
    assert "cannot run" in report(BUGS["element-type"].example, ["--linalg-generalize-named-ops"]).undecided


@pytest.mark.parametrize(
    ("code", "timeout", "said"),
    [("import os; os._exit(134)", 60, "crashed"), ("while True: pass", 0.2, "still running")],
)
def test_a_compiler_that_crashes_or_hangs_breaks_law_1(code, timeout, said):
    failure = next(Command([sys.executable, "-c", code], [], timeout).check([RIGHT])).failure
    assert failure.law is Law.FINISHES
    assert said in failure.message


def test_the_exit_status_of_a_hunt_says_whether_it_found_anything(capsys):
    assert main(["hunt", "--seconds", "0.2", "--", "--canonicalize"]) == 0
    assert "0 distinct finds" in capsys.readouterr().out
    assert main(["hunt", "--seconds", "0.5", "--opt", "irkit-opt --bug=unranked-source", "--", "--canonicalize"]) == 1
    assert "linalg." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--", "--nothing"], "unknown flag"),
        (["--", "file.mlir"], "writes its own programs"),
        (["--seconds", "0"], "more than 0"),
        (["--opt", "no-such-compiler"], "cannot find"),
        (["--opt", "'"], "cannot read"),
        (["--opt", shlex.join([sys.executable, "-c", "pass"])], "printed no module"),
    ],
)
def test_a_hunt_explains_a_wrong_command_line(capsys, words, said):
    assert main(["hunt", *words]) == 2
    assert said in capsys.readouterr().err
