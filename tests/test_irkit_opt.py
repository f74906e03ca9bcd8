"""`irkit-opt`, as a user or a RUN line meets it."""

import subprocess
import sys
from pathlib import Path

import pytest

from irkit import parse, print_ir, run_passes
from irkit.bugs import BUGS
from irkit.cli.opt import main

OPT = str(Path(sys.executable).with_name("irkit-opt"))
GOOD = """\
func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {
  %same = tensor.cast %x : tensor<5xf32> to tensor<5xf32>
  return %same : tensor<5xf32>
}
"""
FOLDED = (
    "module {\n  func.func @f(%arg0: tensor<5xf32>) -> tensor<5xf32> {\n    return %arg0 : tensor<5xf32>\n  }\n}\n\n"
)
BAD = "func.func @g() -> f32 {\n  return\n}\n"


@pytest.fixture
def opt(tmp_path, monkeypatch, capsys):
    """Run on a file `in.mlir` with this content. Gives the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)

    def run(content, *flags):
        Path("in.mlir").write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["in.mlir", *flags]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "flags",
    [
        ["--canonicalize"],
        ["-canonicalize"],
        ["--pass-pipeline=builtin.module(canonicalize)"],
        ["-pass-pipeline", "canonicalize"],
    ],
)
def test_passes_are_spelled_as_for_mlir_opt(opt, flags):
    assert opt(GOOD, *flags) == (0, FOLDED, "")


def test_a_piece_that_fails_prints_nothing_and_the_rest_go_on(opt):
    status, out, err = opt(f"{GOOD}// -----\n{BAD}// -----\n{GOOD}", "--split-input-file", "--canonicalize")
    assert (status, out) == (1, f"{FOLDED}// -----\n// -----\n{FOLDED}")
    assert err.startswith("in.mlir:7:3: error: 'func.return' op has 0 operands")


def test_flags_that_change_what_is_shown(opt):
    assert '"tensor.cast"(%arg0)' in opt(GOOD, "--mlir-print-op-generic")[1]
    assert "tensor.cast %arg0" in opt(GOOD, "--mlir-print-op-generic=false")[1]
    assert "IR Dump After canonicalize" in opt(GOOD, "--canonicalize", "--mlir-print-ir-after-all")[2]
    assert opt(GOOD, "--view-op-graph")[2].startswith("digraph")
    assert '"a.b"' in opt('"a.b"() : () -> ()', "--allow-unregistered-dialect")[1]
    assert all(word in opt("", "--help")[1] for word in ("--one-shot-bufferize", "-o FILE", *BUGS))
    assert opt("", "--version")[1].startswith("irkit-opt 0.")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cse"], "unknown flag '--cse'; the flags are: --canonicalize, "),
        (["--bug=moth"], "unknown bug 'moth'; the bugs are: call-drops-offset, "),
        (["--one-shot-bufferize=fast"], "its options are: bufferize-function-boundaries"),
        (["--one-shot-bufferize"], "pass --one-shot-bufferize=bufferize-function-boundaries"),
        (["--split-input-file=maybe"], "true or false"),
        (["-o"], "-o needs a value"),
        (["other.mlir"], "expected one input file"),
        (["-o", "missing/out.mlir"], "out.mlir: No such file or directory"),
    ],
)
def test_a_wrong_command_line_is_explained(opt, flags, message):
    status, out, err = opt(GOOD, *flags)
    assert (status, out) == (1, "") and message in err


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"ML\xefR\x0d", "MLIR bytecode"), (GOOD.encode("utf-16"), "UTF-16"), (GOOD.encode("utf-16-be"), "UTF-16")],
    ids=["bytecode", "with a mark", "with no mark"],
)
def test_a_file_that_is_not_text_is_named_for_what_it_is(opt, content, cause):
    status, _, err = opt(content)
    assert status == 1 and cause in err and len(err.splitlines()) == 1


def test_a_missing_file(tmp_path, capsys):
    assert main([str(tmp_path / "gone.mlir")]) == 1
    assert "gone.mlir: No such file or directory" in capsys.readouterr().err


def test_a_failed_run_leaves_the_old_output_whole(opt, tmp_path):
    assert opt(GOOD, "--canonicalize", "-o", "out.mlir") == (0, "", "")
    assert opt(f"{GOOD}// -----\n{BAD}", "--split-input-file", "-o=out.mlir")[0] == 1
    assert Path("out.mlir").read_text() == FOLDED
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mlir", "out.mlir"]


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("// expected-error @+1 {{has 0 operands}}", ""),
        ("// expected-error @below {{has 0}}\n// expected-error @below {{returns 1}}", ""),
        ("// expected-error-re @+1 {{has {{[0-9]+}} operands}}", ""),
        ("", "unexpected error: 'func.return' op"),
        ("// expected-error @above {{has 0 operands}}", 'expected error "has 0 operands" was not produced'),
        ("// expected-error @+1 {{has 9 operands}}", 'expected error "has 9 operands" was not produced'),
        ("// expected-error-re @+1 {{a {{(}} b}}", "invalid regex"),
    ],
)
def test_verify_diagnostics(opt, comment, complaint):
    status, _, err = opt(BAD.replace("  return", f"{comment}\n  return"), "--verify-diagnostics")
    assert (status, bool(err)) == (bool(complaint), bool(complaint)) and complaint in err


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_bug_changes_the_outcome_of_its_example_and_of_nothing_else(opt, bug):
    fixed = opt(bug.example, *bug.flags)
    assert fixed == (0, print_ir(run_passes(parse(bug.example), bug.flags)) + "\n", "")
    assert opt(bug.example, *bug.flags, f"--bug={bug.name}")[:2] != fixed[:2]
    assert opt(GOOD, "--canonicalize", f"--bug={bug.name}") == (0, FOLDED, "")


@pytest.mark.parametrize(("flags", "status"), [(["--canonicalize"], 0), ([], 1)])
def test_a_run_line_with_filecheck(tmp_path, flags, status):
    test = tmp_path / "test.mlir"
    test.write_text(f"// CHECK: @f(%[[X:.*]]: tensor<5xf32>)\n// CHECK-NEXT: return %[[X]]\n{GOOD}")
    output = subprocess.run([OPT, *flags], input=test.read_bytes(), capture_output=True, check=True).stdout
    check = subprocess.run([Path(OPT).with_name("filecheck"), test], input=output, capture_output=True)
    assert check.returncode == status


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and a shell")
def test_closed_streams_end_without_a_traceback():
    with subprocess.Popen([OPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    for closing in ("<&-", ">&-"):
        run = subprocess.run(["sh", "-c", f'"$0" {closing}', OPT], input="", capture_output=True, text=True)
        assert run.returncode == 1 and run.stderr.startswith("irkit-opt: error: ")


def test_the_verifier_refuses_as_much_when_python_drops_its_asserts():
    program = "func.func @f(%x: memref<2xi32>) { linalg.exp ins(%x : memref<2xi32>) outs(%x : memref<2xi32>) return }"
    code = "import sys; from irkit.cli.opt import main; sys.exit(main([]))"
    run = subprocess.run([sys.executable, "-O", "-c", code], input=program, capture_output=True, text=True)
    assert run.returncode == 1 and "cannot compute 'i32' elements" in run.stderr
