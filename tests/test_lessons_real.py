"""Lesson 14: its recordings, its terminal with and without a compiler, and the claims of its prose."""

import json
import shlex
import shutil

import pytest
from lab_browser import NOTEBOOKS
from real_cases import each_compiler, needs
from record_lesson import lessons_commands

from irkit import Trace, parse
from irkit.course import terminal
from irkit.course.terminal import RECORDED_ONLY, Terminal
from irkit.judge.interpreter import run
from irkit.judge.pin import pin
from irkit.primers import fills
from irkit.real.compilers import choose_compiler
from irkit.real.hunt import Hunter
from irkit.real.steps import first_broken
from irkit.real.subjects import Irkit

FRAME, UPSAMPLE = "real/frame.mlir", "real/upsample.mlir"
ERROR = "expected fill value type"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(NOTEBOOKS / "real", tmp_path / "real")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def solve(search):
    """Bisect with the widget's own controls."""
    good, bad = 0, len(search.tries)
    while bad - good > 1:
        search.count.value = middle = (good + bad) // 2
        search.go.click()
        good, bad = (good, middle) if search.runs[middle] else (middle, bad)
    return repr(search)


def test_the_recordings_tell_the_lessons_story_with_no_process(monkeypatch):
    monkeypatch.delattr("subprocess.Popen")
    real = Terminal("real")
    hunt, symptom, reduced, blamed, confirmed = (repr(real.run(command)) for command in lessons_commands())
    assert repr(real.status()).startswith("Recorded.") and "Recorded on mlir-opt-22" in symptom
    assert "To blame: FoldFillWithCopy" in hunt and ERROR in hunt and ERROR in symptom
    assert "Reduced to 2 of" in reduced and "FoldFillWithCopy, on %canvas" in blamed
    assert "Exit status 0" in confirmed and "linalg.copy" in confirmed and "tensor.cast" not in confirmed
    trace = real.step(FRAME).trace
    assert 0 < first_broken(trace) < len(trace) - 1
    search = real.halve(FRAME)
    assert "`FoldFillWithCopy`, on `linalg.copy`" in solve(search) and len(search.runs) <= 6


def test_the_hunts_seed_is_still_lucky():
    """If the generator has changed, pick a new seed for the lesson, and run tools/record_lesson.py."""
    words = shlex.split(lessons_commands()[0])
    programs = Hunter(Irkit(fills.FLAGS, fills.BUG.rules), int(words[words.index("--seed") + 1])).programs(0)[:10]
    assert any(ERROR in str(Trace(program.text, fills.FLAGS, fills.BUG.rules).error) for program in programs)


def test_the_second_fault_can_be_found_from_the_recordings():
    real = Terminal("real")
    blamed = repr(real.run(f"irkit blame {UPSAMPLE} --opt mlir-opt -- --canonicalize"))
    assert "FoldInsertPadIntoFill" in blamed and "%quiet[1] [3] [2]" in blamed
    confirm = next(line for line in blamed.splitlines() if "disable-patterns" in line)
    assert "tensor.pad" in repr(real.run(confirm))
    assert "FoldInsertPadIntoFill" in repr(real.step(UPSAMPLE))
    assert "gives no error" in repr(real.halve(UPSAMPLE))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"mlir-opt {FRAME} --cse", f"These were: `mlir-opt {FRAME} --canonicalize`"),
        ("mlir-opt nothing.mlir", "Cannot read nothing.mlir"),
        ("ls", "starts with"),
        ("", "starts with"),
        ("mlir-opt 'a", "No closing quotation"),
    ],
)
def test_what_cannot_be_replayed_is_explained(command, words):
    assert words in repr(Terminal("real").run(command))


def test_a_recording_never_stands_for_an_edited_program(folder):
    real, text = Terminal("real"), (folder / FRAME).read_text()
    (folder / FRAME).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert ERROR in repr(real.run(f"mlir-opt {FRAME} --canonicalize"))
    (folder / FRAME).write_text(text.replace("i8", "i32"))
    for shown in (real.run(f"mlir-opt {FRAME} --canonicalize"), real.step(FRAME), real.halve(FRAME)):
        assert "needs a compiler" in repr(shown)


def test_a_damaged_recording_is_named(folder):
    (folder / "real/commands.json").write_text("[")
    assert "commands.json is damaged" in repr(Terminal("real").run(f"mlir-opt {FRAME}"))


@needs("mlir-opt-22")
def test_the_recordings_are_what_the_compiler_prints(folder):
    """If this fails, run tools/record_lesson.py."""
    real, recorded = Terminal("real", "mlir-opt-22"), json.loads((folder / "real/commands.json").read_bytes())
    for command, output in recorded["outputs"].items():
        if command.startswith("mlir-opt") and "-count=" not in command:
            assert real.output(shlex.split(command)) == (recorded["statuses"][command], output)
    for file in (FRAME, UPSAMPLE):
        live, saved = real.trace(file), Terminal("real").trace(file)
        assert list(map(repr, live)) == list(map(repr, saved))


@each_compiler
def test_it_goes_live_by_itself(compiler, monkeypatch, folder):
    monkeypatch.delenv(RECORDED_ONLY)
    monkeypatch.setattr(terminal, "find_compilers", lambda: [choose_compiler(compiler)])
    (folder / "real/commands.json").unlink()
    real = Terminal("real")
    assert repr(real.status()).startswith("Live.")
    assert "`FoldFillWithCopy`" in solve(real.halve(FRAME))
    assert "FoldInsertPadIntoFill" in repr(real.run(f"irkit blame {UPSAMPLE} --opt mlir-opt -- --canonicalize"))


@needs("mlir-opt-19")
def test_mlir_19_gives_no_error_and_a_wrong_border(monkeypatch, folder):
    monkeypatch.delenv(RECORDED_ONLY)
    monkeypatch.setattr(terminal, "find_compilers", lambda: [choose_compiler("mlir-opt-19")])
    assert "Recorded. Your mlir-opt-19" in repr(Terminal("real").status())
    _, after = Terminal("real", "mlir-opt-19").output(
        ["mlir-opt", FRAME, "--canonicalize", "--linalg-generalize-named-ops"]
    )
    arguments = [[[1, 2], [3, 4]], 200 - 256]  # The same byte.
    assert [run(parse(text), arguments)[0][0, 0] for text in ((folder / FRAME).read_text(), after)] == [200, -56]


@needs("mlir-opt-22")
@pytest.mark.parametrize("edits", [{"constant 2 :": "constant 1 :"}, {"low[1] high[1]": "low[0] high[2]"}])
def test_what_hides_the_second_fault(edits, folder):
    ((old, new),) = edits.items()
    (folder / UPSAMPLE).write_text((folder / UPSAMPLE).read_text().replace(old, new))
    trace = Terminal("real", "mlir-opt-22").trace(UPSAMPLE)
    assert "FoldInsertPadIntoFill" in repr(list(trace)) and not trace.report.failure


@pytest.mark.parametrize(
    ("left_out", "words"), [("// CHECK-NOT: linalg.copy", "were deleted"), ("// CHECK: linalg.copy", "MLIR 19")]
)
def test_the_pin_needs_both_sides(left_out, words):
    assert pin(fills.BUG, fills.BUG.test_solution).passed
    assert words in pin(fills.BUG, fills.BUG.test_solution.replace(left_out, "")).message


OVER_A_FILL = """func.func @f(%a: tensor<1xi8>, %b: tensor<1xi32>, %x: i32) -> tensor<1xi32> {
  %filled = linalg.fill ins(%x : i32) outs(%b : tensor<1xi32>) -> tensor<1xi32>
  %copied = linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a : tensor<1xi8>) outs(%filled : tensor<1xi32>) -> tensor<1xi32>
  return %copied : tensor<1xi32>
}"""


@each_compiler
def test_the_patterns_second_case_drops_the_attribute(compiler):
    after = choose_compiler(compiler).compile(OVER_A_FILL, ["--canonicalize"]).text
    assert [run(parse(text), [[200 - 256], [0], 0])[0][0] for text in (OVER_A_FILL, after)] == [200, -56]
