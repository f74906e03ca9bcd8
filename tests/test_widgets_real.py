"""The stepper and the playground on a real compiler, and on a recording of one."""

import shutil

import pytest
from bs4 import BeautifulSoup
from panels import controls, press

from irkit.bugs import BUGS
from irkit.real.trace import RealTrace
from irkit.widgets import Playground, Stepper

COMPILER = "mlir-opt-22"
pytestmark = pytest.mark.skipif(not shutil.which(COMPILER), reason=f"no {COMPILER}")
PADDED = """
func.func @pad(%x: f32) -> tensor<?xf32> {
  %four = arith.constant 4 : index
  %blank = tensor.empty(%four) : tensor<?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%blank : tensor<?xf32>) -> tensor<?xf32>
  return %filled : tensor<?xf32>
}"""


def page(panel):
    return BeautifulSoup(panel.screen.value, "html.parser")


def walk(stepper):
    """The text of each position, from the first step to the whole run."""
    press(stepper, "First step")
    texts = [page(stepper).text]
    while stepper.steps.step is not None:
        press(stepper, "Next step")
        texts.append(page(stepper).text)
    return texts


def test_steps_are_fetched_on_demand_and_marked_like_our_own():
    stepper = Stepper(PADDED, "--canonicalize", compiler=COMPILER)
    assert (
        not stepper.trace.complete
        and "Step 1: pattern" in repr(stepper)
        and "From mlir-opt-22 (LLVM 22" in repr(stepper)
    )
    assert "ReplaceEmptyTensorStaticShapeDims" in page(stepper).text
    assert "%blank = tensor.empty" in page(stepper).select_one("svg .erased:has(rect)").text
    assert stepper.steps.declined not in controls(stepper)
    *steps, whole = walk(stepper)
    assert len(steps) == len(stepper.trace) > 1 and "All is well" in whole


def test_back_from_the_whole_run_is_the_last_step():
    stepper = Stepper(PADDED, "--canonicalize", compiler=COMPILER, start_at_end=True)
    assert len(stepper.trace) == 0
    press(stepper, "Back")
    assert f"Step {len(stepper.trace)} of {len(stepper.trace)}" in repr(stepper)


def test_progress_shows_and_an_interrupt_loses_nothing():
    stepper, screens = Stepper(PADDED, "--canonicalize", compiler=COMPILER, start_at_end=True), []

    def interrupt(change):
        screens.append(change.new)
        if len(screens) == 2:
            raise KeyboardInterrupt

    stepper.screen.observe(interrupt, "value")
    press(stepper, "Back")
    assert "<progress" in screens[0] and "All is well" not in screens[0] and repr(stepper).startswith("Interrupted")
    press(stepper, "Whole run")
    assert "All is well" in repr(stepper)
    press(stepper, "Back")
    assert "Step" in repr(stepper) and stepper.trace.complete


def test_a_recording_says_so_and_its_names_stay_text():
    text = RealTrace(PADDED, "--canonicalize", COMPILER).dumps()
    name = "Evil`<script>alert(1)</script>`<b>$x$"
    texts = walk(stepper := Stepper(RealTrace.loads(text.replace("ReplaceEmptyTensorStaticShapeDims", name))))
    assert all("From a recording of mlir-opt-22 (LLVM 22" in text for text in texts) and name in texts[0]
    press(stepper, "First step")
    assert not page(stepper).select("script, b b")


def test_the_playground_finds_the_step_at_which_a_real_compiler_breaks():
    bug = BUGS["ranked-return"]
    playground = Playground(bug.example, " ".join(bug.flags), compiler=COMPILER)
    assert "breaks law 4" in repr(playground) and playground.command.startswith(COMPILER)
    assert not any(box in controls(playground) for box in playground.bugs.values())
    press(playground, "First step that breaks")
    assert playground.steps.step is not None and "first step that breaks. Law 4" in repr(playground)
    playground.compiler.value = ""
    press(playground, "Whole run")
    assert "All is well" in repr(playground)


def test_the_playground_takes_any_pass_and_quotes_a_refusal():
    playground = Playground(PADDED, "linalg-generalize-named-ops, cse", compiler=COMPILER)
    playground.run.value = True
    assert "linalg.generic" in page(playground).select("svg")[1].text and "All is well" in repr(playground)
    playground.flags.value = "func.func(cse)"
    assert "Nothing changed" in repr(playground)
    playground.flags.value = "--cse -o=out.mlir"
    assert "writes no file" in repr(playground)
    playground.flags.value = "'--<script>alert(1)</script>'"
    assert "<script>" in page(playground).text and not page(playground).select("script")
    playground.flags.value, playground.program.value = "--cse", PADDED.replace("%four)", "%five)")
    assert "Line 4" in repr(playground)


@pytest.mark.parametrize("flag", ["--log-actions-to", "--profile-actions-to", "--mlir-generate-reproducer"])
def test_a_flag_that_names_a_file_replaces_none(flag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("mine")
    playground = Playground(PADDED, f"--canonicalize {flag}=notes", compiler=COMPILER)
    assert (tmp_path / "notes").read_text() == "mine"
    assert f"leave out `{flag}`" in repr(playground)
