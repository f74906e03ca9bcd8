"""Every control in real JupyterLab: it has a name, works by keyboard, and leaves the notebook alone."""

import nbformat
import pytest
from playwright.sync_api import expect

CELLS = [
    """from irkit.bugs import BUGS
from irkit.draw.maps import bug_map
from irkit.draw.memory import transposed_views
from irkit.widgets import *
bug = BUGS["transpose-cast"]
explorer = Explorer(bug, picture=transposed_views)
explorer""",
    "Playground(BUGS['unranked-source'].example)",
    "predict(bug.question)",
    """types = ["memref<2x3xf32>", "memref<?x3xf32>"]
MapPicker(bug_map(bug, ("source", types), ("cast", types)), Explorer(bug))""",
]
NOTEBOOK = """() => JSON.stringify([panel.model.toJSON().cells.map(cell => [cell.cell_type, cell.source])])"""


@pytest.fixture(scope="module")
def page(lab):
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS))), lab.folder / "k.ipynb")
    lab.open("k")
    lab.run_all()
    assert lab.errors() == []
    return lab.page


def panel(page, number):
    return page.locator(".irkit-panel").nth(number)


def test_a_slider_has_a_name_and_announces_its_value(page):
    slider = panel(page, 0).get_by_role("slider", name="size 0 of cast")
    expect(slider).to_have_attribute("aria-valuetext", "unknown")
    slider.press("ArrowRight")
    slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "2")
    expect(panel(page, 0).get_by_role("textbox", name="cast")).to_have_value("memref<2x?xf32>")
    expect(slider).to_be_focused()
    expect(panel(page, 0).get_by_role("slider", name="step")).to_have_attribute("aria-valuetext", "whole run")
    expect(panel(page, 0).get_by_role("button", name="faulty")).to_have_attribute("aria-pressed", "true")


def test_every_control_has_a_name_and_a_picture_has_no_tab_stop(page):
    for number in range(3):
        lines = panel(page, number).aria_snapshot().split("\n")
        roles = ("slider", "combobox", "textbox", "button", "checkbox")
        found = [line.strip(" -'") for line in lines if line.strip(" -'").startswith(roles)]
        assert found and all(line.partition(" ")[2].startswith('"') for line in found), found
    expect(page.locator(".irkit svg [tabindex]")).to_have_count(0)


def test_arrow_keys_work_a_menu(page):
    menu = panel(page, 0).get_by_role("combobox", name="element type of source")
    menu.press("ArrowDown")
    expect(panel(page, 0).get_by_role("textbox", name="source")).to_have_value("memref<2x3xf64>")
    expect(menu).to_be_focused()


def test_any_pass_can_be_added_by_keyboard(page):
    panel(page, 1).get_by_role("combobox", name="add a pass").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
        page.wait_for_timeout(200)
    passes = panel(page, 1).get_by_role("textbox", name="Passes")
    expect(passes).to_have_value("--canonicalize --eliminate-empty-tensors")


def test_the_focus_stays_on_a_button_that_has_reached_the_end(page):
    panel(page, 1).get_by_role("button", name="Back", exact=True).press("Enter")
    expect(panel(page, 1)).to_contain_text("Step ")
    (button := panel(page, 1).get_by_role("button", name="Next step")).press("Space")
    expect(button).to_have_attribute("aria-disabled", "true")
    expect(button).to_be_focused()


def test_a_click_on_a_map_loads_that_cell(page):
    panel(page, 2).locator('[data-cell="1-1-0"]').click()
    loaded = panel(page, 2).locator(".irkit-panel")
    expect(loaded.get_by_role("textbox", name="source")).to_have_value("memref<?x3xf32>")
    expect(loaded.get_by_role("textbox", name="cast")).to_have_value("memref<2x3xf32>")
    expect(loaded.locator(".mod-active")).to_have_text("fixed")


@pytest.mark.parametrize("control", ["select", ".noUi-handle", "button", "input[type=checkbox]", "summary"])
def test_no_key_on_a_control_edits_the_notebook(page, control):
    before = page.evaluate(NOTEBOOK)
    for node in (nodes := page.locator(f".jp-OutputArea-output {control}:visible")).first, nodes.last:
        node.focus()
        for key in ("m", "a", "b", "x", "d", "d", "1", "Shift+M"):
            page.keyboard.press(key)
        expect(node).to_be_focused()
    assert page.evaluate(NOTEBOOK) == before


def test_a_slider_that_loses_a_typed_number_sends_no_move(lab, page):
    box = panel(page, 0).get_by_role("textbox", name="source")
    for text in ("memref<2x12xf32>", "memref<2x?xf32>", "memref<2x3xf32, strided<[-1, 40]>>", "memref<2x3xf32>"):
        box.fill(text)
        lab.settle()
        assert box.input_value() == text
    expect(panel(page, 0).get_by_role("slider", name="stride 0 of source")).to_have_attribute("aria-valuetext", "3")
