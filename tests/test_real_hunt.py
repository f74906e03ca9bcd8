"""`irkit hunt`."""

import json
import re
import shlex
import subprocess
from random import Random

import pytest
from real_cases import CONVERTING, SLICE, STRIDED_PAD, each_compiler, needs, stand_in

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.ir import Rules, Source, parse
from irkit.judge.laws import Law
from irkit.real import finds
from irkit.real.compilers import choose_compiler
from irkit.real.finds import Find
from irkit.real.hunt import Hunter
from irkit.real.mutate import mutate
from irkit.real.shrink import count_ops
from irkit.real.subjects import Command, Irkit, Specimen

READ_ONLY = """func.func @f(%a: tensor<f32>, %b: tensor<f32> {bufferization.writable = false}) -> tensor<f32> {
  %c = bufferization.materialize_in_destination %a in %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}"""


def first_find(subject, wanted, rounds=40):
    hunt = Hunter(subject)
    return next(find for number in range(rounds) for find in hunt.round(number) if wanted(find))


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_hunt_finds_each_bug_and_shrinks_it(bug):
    def is_this_bug(find):
        return find.recheck(Irkit(bug.flags, Rules())) == "gone"

    assert count_ops(first_find(Irkit(bug.flags, bug.rules), is_this_bug).module) <= 8


def test_our_own_folds_stay_clean():
    hunt = Hunter(Irkit(["--canonicalize"], Rules()))
    assert [str(find) for number in range(2) for find in hunt.round(number)] == []
    assert hunt.tally.outcomes["passed"] > 350 and not hunt.tally.outcomes["failed"] and not hunt.tally.slips


@needs("mlir-opt-22")
def test_a_hunt_rediscovers_ranked_return_in_mlir_22():
    subject = Command(choose_compiler("mlir-opt-22", 60), BUGS["ranked-return"].flags)
    hunt = Hunter(subject, corpus=[BUGS["ranked-return"].example])
    assert any("its rank" in find.failure.message and "<*x" in find.program for find in hunt.round(0))


@each_compiler
def test_one_run_tells_a_refused_input_a_refusal_invalid_ir_and_a_wrong_result_apart(compiler):
    programs = [Specimen.of(parse(text)) for text in (SLICE, CONVERTING, READ_ONLY, STRIDED_PAD, SLICE)]
    programs[0] = programs[0]._replace(text=programs[0].text.replace("addi", "addf"))
    flags = ["--canonicalize", "--one-shot-bufferize=test-analysis-only"]
    refused, invalid, declined, wrong, right = Command(choose_compiler(compiler, 60), flags).check(programs, 8)
    assert refused is None and "not bufferizable" in declined.undecided and right.passed
    assert "fill value type" in invalid.failure.message and (invalid.failure.law, wrong.failure.law) == (
        Law.VERIFIES,
        Law.SAME,
    )


@needs("mlir-opt-22")
@pytest.mark.parametrize(("code", "said"), [("os.abort()", "crashed"), ("time.sleep(600)", "still running")])
def test_a_program_that_stops_the_compiler_does_not_spoil_its_batch(tmp_path, code, said):
    relay = "sys.exit(subprocess.run(['mlir-opt-22', *sys.argv[1:]], input=text, text=True).returncode)"
    command = stand_in(tmp_path, f"text = sys.stdin.read()\nif '@g' in text and '--cse' in sys.argv: {code}\n{relay}")
    programs = [Specimen.of(parse(text)) for text in (CONVERTING, SLICE)]
    bad, good = Command(choose_compiler(command, 2), ["--cse"]).check(programs, 2)
    assert bad.failure.law is Law.FINISHES and said in bad.failure.message and good.passed


def test_mutants_verify_and_differ():
    rng = Random(0)
    texts = {mutate(text, rng).text for text in (SLICE, STRIDED_PAD) for _ in range(100)}
    assert len(texts) > 100 and all(map(parse, texts))


def run_lit(folder, compiler):
    """The status of the test's RUN line."""
    test = folder / "test.mlir"
    opt = shlex.split(re.match(r"// RUN: (.*) \| FileCheck %s", test.read_text())[1])
    compiled = subprocess.run([*compiler, test, *opt[2:]], capture_output=True)
    return (
        compiled.returncode
        or subprocess.run(["FileCheck-22", test], input=compiled.stdout, capture_output=True).returncode
    )


@each_compiler
@needs("FileCheck-22")
def test_a_folder_is_mutated_and_each_cause_is_written_once(compiler, tmp_path, capsys, monkeypatch):
    (corpus := tmp_path / "mine").mkdir()
    (corpus / "two.mlir").write_text(f"{CONVERTING}// -----\n{STRIDED_PAD}")
    (corpus / "broken.mlir").write_text("func.func @f(")
    words = ["hunt", "--opt", compiler, "--mutate", str(corpus), "--out", str(tmp_path / "out"), "--timeout", "60"]
    monkeypatch.setattr("irkit.real.hunt.BATCH", 30)
    subject = Command(choose_compiler(compiler, 60), ["--canonicalize"])
    hunt = Hunter(subject, corpus=[CONVERTING, STRIDED_PAD])
    (tmp_path / "out").mkdir()
    folders = {find.culprit.cause: finds.save(find, subject, tmp_path / "out") for find in hunt.round(0)}
    assert {"FoldFillWithCopy", "FoldInsertPadIntoFill"} <= set(folders) and len(folders) == len(hunt.finds)
    assert hunt.tally.outcomes["failed"] > 2 * len(folders)
    for find in hunt.finds:
        assert find.program in (folders[find.culprit.cause] / "report.md").read_text()
    # A second hunt goes on from the first.
    assert main([*words, "--seconds", "0.1", "--", "--canonicalize"]) == 1
    said = capsys.readouterr()
    assert "Left out" in said.err and "broken.mlir" in said.err and "To blame: FoldFillWithCopy" not in said.out
    for cause in ("FoldFillWithCopy", "FoldInsertPadIntoFill"):
        (flag,) = subject.without(finds.load(folders[cause]).culprit).flags
        arguments = f"[word.replace('--canonicalize', {flag!r}) for word in sys.argv]"
        fixed = stand_in(tmp_path, f"os.execv({subject.compiler.path!r}, {arguments})")
        assert run_lit(folders[cause], subject.compiler.words) != 0 == run_lit(folders[cause], shlex.split(fixed))


@needs("mlir-opt-22", "iree-opt")
def test_recheck_says_which_finds_another_build_has(tmp_path, capsys):
    subject = Command(choose_compiler("mlir-opt-22", 60), ["--canonicalize"])
    for text in (CONVERTING, BUGS["wrong-unit-dim"].example):
        finds.save(
            Find(text, subject.blame(Source(text)).culprit, subject.label, ["--canonicalize"]), subject, tmp_path
        )
    assert main(["hunt", "--out", str(tmp_path), "--recheck", "iree-opt", "--timeout", "60"]) == 1
    first, second = capsys.readouterr().out.splitlines()
    assert first == "FoldFillWithCopy, in iree-opt: still there" and second.endswith("in iree-opt: gone")
    next(tmp_path.glob("*/find.json")).write_text(json.dumps({"format_version": 2}))
    assert main(["hunt", "--out", str(tmp_path), "--recheck", "iree-opt"]) == 2


def test_jobs_share_their_finds(capsys, monkeypatch):
    monkeypatch.setattr("irkit.cli.hunt.takewhile", lambda in_time, numbers: range(2))
    assert main(["hunt", "--jobs", "2", "--seconds", "600", "--", "--canonicalize", "--bug=unranked-source"]) == 1
    assert capsys.readouterr().out.count("To blame: infer_static_shape_of_operands") == 1


def test_a_fault_in_irkit_is_reported_and_the_hunt_goes_on(capsys, monkeypatch):
    programs = Hunter.programs
    monkeypatch.setattr("irkit.cli.hunt.takewhile", lambda in_time, numbers: range(2))
    monkeypatch.setattr("irkit.real.hunt.BATCH", 5)
    monkeypatch.setattr(Hunter, "programs", lambda self, number: programs(self, number) if number else {}["oops"])
    assert main(["hunt", "--seconds", "2", "--", "--canonicalize"]) == 0
    assert "KeyError('oops') in round 0" in capsys.readouterr().err


def test_the_exit_status_says_whether_anything_was_found_or_even_tested(capsys):
    assert main(["hunt", "--seconds", "0.2", "--", "--canonicalize"]) == 0
    assert "0 distinct finds" in capsys.readouterr().out
    assert main(["hunt", "--seconds", "0.2", "--opt", "irkit-opt --bug=unranked-source", "--", "--canonicalize"]) == 1
    assert "linalg." in capsys.readouterr().out
    assert main(["hunt", "--seconds", "0.2", "--", "--one-shot-bufferize"]) == 3
    said = capsys.readouterr()
    assert "no program could be tested" in said.err and "bufferize-function-boundaries" in said.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--", "--nothing"], "unknown flag"),
        (["--", "file.mlir"], "is not a flag"),
        (["--seconds", "0"], "more than 0"),
        (["--seconds", "nan"], "more than 0"),
        (["--jobs", "0"], "from 1 to"),
        (["--opt", "no-such-compiler"], "cannot find"),
        (["--opt", "'"], "cannot read"),
        (["--recheck", "no-such-compiler", "--", "--canonicalize"], "cannot find"),
        (["--mutate", "no-such-folder", "--", "--canonicalize"], "has no .mlir file"),
    ],
)
def test_a_wrong_command_line_is_explained(capsys, words, said):
    assert main(["hunt", *words]) == 2
    assert said in capsys.readouterr().err
