"""`irkit blame`."""

import math
import shlex
import subprocess
from pathlib import Path

import pytest
from real_cases import CONVERTING, FOLD_AFTER_PATTERN, SLICE, STRIDED_PAD, among_others, each_compiler, needs, saved

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.ir import parse
from irkit.judge.compare import check_pair
from irkit.passes.canonicalize import FOLDS, PATTERNS
from irkit.real import processes
from irkit.real.blame import blame, without_pattern
from irkit.real.compilers import choose_compiler
from irkit.real.trace import RealTrace

# irkit knows neither the syntax nor the meaning of this op.
VECTOR = """func.func @v(%x: f32) -> vector<2xf32> {
  %v = vector.broadcast %x : f32 to vector<2xf32>
  return %v : vector<2xf32>
}
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run(program, compiler, *flags, options=()):
        status = main(["blame", saved(tmp_path, program), "--opt", compiler, *options, "--", *flags])
        return status, "".join(capsys.readouterr())

    return run


@each_compiler
@pytest.mark.parametrize(
    "flags",
    [["--cse", "--canonicalize"], ["--pass-pipeline=builtin.module(func.func(canonicalize{top-down=true},cse))"]],
    ids=["flags", "pipeline"],
)
def test_a_wrong_result_is_blamed_and_the_command_confirms_it(run, compiler, flags):
    program = among_others(STRIDED_PAD, 2)
    status, said = run(program, compiler, *flags)
    assert status == 1 and "Pass: Canonicalizer" in said and "Law 3" in said
    assert "Pattern: (anonymous namespace)::FoldInsertPadIntoFill, on %spread (tensor.insert_slice) at line 14" in said
    before, after = said.split("Before:\n")[1].split("Law 3")[0].split("After:\n")
    assert check_pair(parse(program), parse(before)).passed and check_pair(parse(before), parse(after)).failure
    assert "With that pattern disabled, no law is broken" in said
    _, *words = shlex.split(said.splitlines()[-1])
    cured = subprocess.run([choose_compiler(compiler).path, *words], capture_output=True, text=True, check=True)
    assert check_pair(parse(program), parse(cured.stdout)).passed


@each_compiler
def test_invalid_ir_is_blamed_in_a_program_that_irkit_cannot_run(run, compiler):
    status, said = run(VECTOR + CONVERTING, compiler, "--canonicalize")
    assert status == 1 and "::FoldFillWithCopy, on" in said and "Law 2" in said and "at line 7" in said


@each_compiler
def test_a_fold_is_called_a_fold_and_its_op_is_named(run, compiler):
    harmless = CONVERTING.replace("linalg.copy ins(%filled", "linalg.copy ins(%a").replace("%filled = ", "%spare = ")
    status, said = run(harmless + FOLD_AFTER_PATTERN + SLICE, compiler, "--canonicalize")
    assert status == 1 and "Pattern: a fold, on %rows (tensor.expand_shape) at line 15" in said
    assert "anonymous" not in said and "A fold cannot be disabled" in said


@each_compiler
def test_a_pass_that_irkit_cannot_follow_does_not_hide_an_earlier_fault(run, compiler):
    lowering = ["--one-shot-bufferize", "--convert-linalg-to-loops", "--convert-scf-to-cf"]
    assert run(STRIDED_PAD, compiler, "--canonicalize", *lowering)[0] == 1
    assert run(STRIDED_PAD, compiler, *lowering)[0] == 3


@needs("mlir-opt-22")
def test_a_pass_without_patterns_is_blamed_whole(run):
    bug = BUGS["ranked-return"]
    status, said = run(bug.example, "mlir-opt-22", *bug.flags)
    assert status == 1 and "Pass: OneShotBufferizePass" in said and "the pass as a whole" in said and "Law 4" in said


@each_compiler
@pytest.mark.parametrize(
    ("program", "status", "words"),
    [
        (SLICE, 0, "No law is broken"),
        ("\ufeff" + SLICE.replace("\n", "\r\n"), 0, "No law is broken"),
        (VECTOR + SLICE, 3, "Undecided"),
        (SLICE.replace("%part, %part", "%part, %lost"), 2, "input.mlir:5:28: error:"),
        ("", 2, "input.mlir is empty"),
    ],
    ids=["right", "windows", "unknown", "invalid", "empty"],
)
def test_the_other_answers(run, compiler, program, status, words):
    answer, said = run(program, compiler, "--canonicalize")
    assert answer == status and words in said


@needs("mlir-opt-22")
def test_forgetting_the_passes_is_not_a_clean_bill(run):
    status, said = run(CONVERTING, "mlir-opt-22")
    assert status == 2 and "name the passes" in said


@needs("mlir-opt-22")
def test_runs_grow_with_the_logarithm_of_the_tries(monkeypatch):
    runs, real_run = [], processes.run
    monkeypatch.setattr(processes, "run", lambda *arguments: runs.append(1) or real_run(*arguments))
    program = among_others(CONVERTING, 30)
    assert "FoldFillWithCopy" in blame(program, "--canonicalize", "mlir-opt-22").culprit.rule
    used, tries = len(runs), RealTrace(program, "--canonicalize", "mlir-opt-22")._timeline.last
    assert tries > 1000 and used < 2 * math.log2(tries) + 12


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_each_of_irkits_bugs_is_blamed(run, bug):
    status, said = run(bug.example, f"irkit-opt --bug={bug.name}", *bug.flags)
    assert status == 1 and "Before:" in said and "Law " in said
    if any(bug.seam in rules for table in (FOLDS, PATTERNS) for rules in table.values()):
        assert bug.seam.__name__ in said.splitlines()[1]
    assert "--bug" not in said.splitlines()[-1] and "irkit-opt" in said.splitlines()[-1]
    assert run(bug.example, "irkit-opt", *bug.flags)[0] == 0


def test_a_fold_of_irkits_own_is_called_a_fold(run):
    bug = BUGS["transpose-cast"]
    assert "Pattern: a fold (" in run(bug.example, "irkit-opt", *bug.flags, "--bug=transpose-cast")[1]


def test_a_pattern_is_disabled_wherever_the_canonicalizer_runs():
    flags = ["-canonicalize", "--canonicalize=top-down=0", "--pass-pipeline=any(canonicalize, x-canonicalize)"]
    assert without_pattern(flags, "P<a>") == [
        "-canonicalize=disable-patterns={P<a>}",
        "--canonicalize=disable-patterns={P<a>} top-down=0",
        "--pass-pipeline=any(canonicalize{disable-patterns={P<a>}}, x-canonicalize)",
    ]


@each_compiler
def test_several_patterns_can_be_disabled_even_with_commas_in_their_names(compiler):
    flags, program = ["--canonicalize"], SLICE + CONVERTING
    for step in RealTrace(program, flags, compiler):
        flags = without_pattern(flags, step.attempt.rule) if step.attempt.rule else flags
    assert "," in flags[0] and not RealTrace(program, flags, compiler).changed


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    source, library = Path(__file__).parent / "data" / "faulty_dialect.cpp", tmp_path_factory.mktemp("plugin") / "p.so"
    build = ["g++", "-std=c++17", "-shared", "-fPIC", "-I/usr/lib/llvm-22/include", source, "-o", library]
    subprocess.run(build, check=True)
    return f"--load-dialect-plugin={library}"


@needs("mlir-opt-22", "g++")
@pytest.mark.skipif(not Path("/usr/lib/llvm-22/include/mlir").exists(), reason="needs Debian's libmlir-22-dev")
@pytest.mark.parametrize(
    ("mark", "patterns", "words"),
    [
        ("crash", ["Crash"], "signal 6"),
        ("stall", ["Stall"], "still running"),
        ("ping", ["Ping", "Pong"], "kept firing"),
    ],
)
def test_a_crash_a_stall_and_an_endless_loop_are_blamed(run, plugin, mark, patterns, words):
    marked = SLICE.replace("%part, %part", f"%part, %part {{faulty.{mark}}}")
    status, said = run(VECTOR + marked, "mlir-opt-22", plugin, "--canonicalize", options=["--timeout", "3"])
    assert status == 1 and "Law 1" in said and words in said
    assert any(f"Pattern: {pattern}, on" in said for pattern in patterns)
    assert "With that pattern disabled, the run finishes" in said
