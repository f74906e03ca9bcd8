"""The lessons in real JupyterLab, with real keys and a real mouse."""

import time

import pytest
from lab_browser import PATIENCE_S
from playwright.sync_api import expect

NO_SIDEWAYS_SCROLLING = """() => [...document.querySelectorAll(".jp-OutputArea-output, .irkit .picture")]
    .filter(node => node.scrollWidth > node.clientWidth + 2).map(node => node.textContent.slice(-80))"""


def run(lab, name):
    lab.open(name)
    lab.run_all()
    assert lab.errors() == []
    assert lab.page.evaluate(NO_SIDEWAYS_SCROLLING) == []


def first_panel_with(lab, selector):
    return lab.page.locator(".irkit-panel").filter(has=lab.page.locator(selector)).first


@pytest.mark.parametrize(
    ("name", "new_type"),
    [
        ("00_start_here", "memref<3x3xf32>"),
        ("02_types_and_casts", "3x3"),
        ("03_strides", "sizes [4, 4]"),
        ("04_bug_transpose_cast", "memref<3x3xf32>"),
        ("05_bug_unranked_source", "tensor<4x4xf32>"),
        ("06_bug_unit_stride", "memref<2x3xf32, strided<[8, 1]>>"),
        ("08_bug_element_type", "tensor<5xbf16>"),
        ("09_bug_ranked_return", "tensor<3x3xf32>"),
        ("12_bug_reshape_regroup", "memref<16xf32>"),
    ],
)
def test_an_arrow_key_on_a_size_changes_the_picture(lab, name, new_type):
    run(lab, name)
    panel = first_panel_with(lab, ".widget-readout:visible")
    expect(panel).not_to_contain_text(new_type)
    sliders = panel.locator(".widget-hslider").filter(has_not_text="offset")
    sliders.locator(".noUi-handle").first.press("ArrowRight")
    expect(panel).to_contain_text(new_type)


@pytest.mark.parametrize(
    ("name", "label", "words"),
    [
        ("01_values_and_folds", "Next step", "Step 2 of"),
        ("07_bufferization", "before the write", "No copy"),
        ("11_playground", "First step", "Step 1 of"),
    ],
)
def test_a_button_works_from_the_keyboard(lab, name, label, words):
    run(lab, name)
    lab.page.get_by_role("button", name=label).first.press("Space")
    expect(lab.page.locator(".irkit-panel").first).to_contain_text(words)


def test_typing_in_a_hunt(lab):
    run(lab, "10_bug_hunt")
    panel = lab.page.locator(".irkit-panel").first
    box = panel.locator("textarea")
    box.fill(box.input_value().replace("%signal[0]", "%signal[%start]"))
    expect(panel).to_contain_text("you have reproduced it")


def test_a_fast_drag_ends_on_the_last_value_and_a_counterexample_loads(lab):
    run(lab, "04_bug_transpose_cast")
    panel = first_panel_with(lab, ".irkit-editor")
    handle = panel.locator(".irkit-numbers .noUi-handle").nth(1)
    handle.hover()
    box = handle.bounding_box()
    lab.page.mouse.down()
    for dx in (200, -200, 200, -200, 200):
        lab.page.mouse.move(box["x"] + dx, box["y"] + 5, steps=15)
    lab.page.mouse.up()
    lab.settle()
    assert panel.locator("input[type=text]").first.input_value() == "memref<8x3xf32>"
    assert "memref<8x3xf32>" in panel.locator("svg").first.text_content()

    judgement = lab.page.locator(".irkit-panel", has_text="Not yet.").first
    judgement.get_by_role("button", name="Load it in the explorer").click()
    expect(panel.locator(".mod-active")).to_have_text("yours")
    expect(panel.locator("input[type=text]").first).to_have_value("memref<2xf32>")


def test_hovering_links_a_cell_to_its_slot_and_a_prediction_waits(lab):
    run(lab, "03_strides")
    cell, slot = lab.page.locator(".linked").nth(5).locator("rect").all()
    colour = "node => getComputedStyle(node).fill"
    resting = slot.evaluate(colour)
    cell.hover(position={"x": 3, "y": 3})
    assert slot.evaluate(colour) != resting

    expect(lab.page.locator(".choice .banner:visible")).to_have_count(0)
    lab.page.locator(".choice summary").first.press("Space")
    expect(lab.page.locator(".choice .banner:visible")).to_have_count(1)


def test_an_interrupt_in_the_judge_leaves_the_notebook_usable(lab, write_notebook):
    start = "import os, time\nfrom irkit.primers import strides\nfrom irkit.widgets import judge"
    slow = "judge(strides.ADDRESS, lambda *_: os.mkdir('asleep') or time.sleep(600))"
    write_notebook(lab.folder / "slow.ipynb", start, slow, "judge(strides.ADDRESS, strides.address)")
    lab.open("slow")
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells').catch(() => {})")
    deadline = time.monotonic() + PATIENCE_S  # The judge holds back what an answer prints, so it signals with a folder.
    while not (lab.folder / "asleep").exists():
        assert time.monotonic() < deadline, lab.cells()
        lab.page.wait_for_timeout(50)
    lab.page.evaluate("panel.sessionContext.session.kernel.interrupt()")
    lab.settle()
    lab.page.evaluate("panel.content.activeCellIndex = 2; jupyterapp.commands.execute('notebook:run-cell')")
    expect(lab.page.locator(".banner")).to_contain_text("Passed")


def test_a_dollar_is_not_taken_for_mathematics(lab, write_notebook):
    code = "from irkit.draw.markup import banner\nbanner('info', 'from $1 to $2 <script>')"
    write_notebook(lab.folder / "dollars.ipynb", code)
    run(lab, "dollars")
    assert lab.page.locator(".banner").inner_text().strip() == "from $1 to $2 <script>"
