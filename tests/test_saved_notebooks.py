"""How notebooks are saved, and what nbval holds them to."""

import base64
import io
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from lab_browser import NOTEBOOKS
from nbformat.v4 import new_code_cell, new_output
from PIL import Image
from refresh_notebooks import needs_picture, refresh

ROOT = Path(__file__).parent.parent
CELLS = [
    "import ipywidgets\nipywidgets.HTML('<div style=\"height: 1000px; background: teal\"></div>')",
    "from IPython.display import HTML\nHTML('<svg width=90 height=90><rect width=90 height=90 fill=teal /></svg>')",
    "HTML('<b>only text</b>')",
    "print('the end')",
]


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_each_lesson_is_refreshed(path):
    """nbval passes over a cell that was saved without being run. The cure is tools/refresh_notebooks.py."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "widgets" not in notebook.metadata
    assert not [output.data["text/plain"] for output in outputs if needs_picture(output.get("data", {}))]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_refresh_gives_the_same_bytes_and_whole_pictures(lab, tmp_path, write_notebook):
    first, second = (write_notebook(tmp_path / name, *CELLS) for name in ("first.ipynb", "second.ipynb"))
    assert refresh(lab, first) == refresh(lab, second) == []
    assert first.read_bytes() == second.read_bytes()
    test_each_lesson_is_refreshed(first)
    widget, svg, text, stream = (cell.outputs[0] for cell in nbformat.read(first, as_version=4).cells)
    picture = Image.open(io.BytesIO(base64.b64decode(widget.data["image/png"]))).convert("RGB")
    assert picture.getpixel((400, 10)) == picture.getpixel((400, 990)) == (0, 128, 128)
    assert set(svg.data) == {"image/png", "text/plain"}
    assert text.data["text/html"] == "<b>only text</b>"
    assert stream.text == "the end\n"

    shutil.copy(first, lab.folder / "untrusted.ipynb")
    lab.open("untrusted")
    lab.settle()
    assert lab.page.locator(".jp-OutputArea-output img:visible").count() == 2


def test_refresh_leaves_a_failing_notebook_alone(lab, tmp_path, write_notebook):
    path = write_notebook(tmp_path / "failing.ipynb", "1", "raise ValueError('no')")
    before = path.read_bytes()
    assert refresh(lab, path) == ["cell 2: ValueError: no"]
    assert path.read_bytes() == before


def test_screenshots_cover_the_notebook(browser, tmp_path, write_notebook):
    path = write_notebook(tmp_path / "tall.ipynb", *CELLS)
    subprocess.run([sys.executable, ROOT / "tools/screenshot.py", path, tmp_path / "shots", "--dark"], check=True)
    shots = [Image.open(file) for file in sorted(tmp_path.glob("shots/tall-dark-*.png"))]
    assert [shot.size for shot in shots] == [(1366, 768)] * 3
    assert shots[0].convert("L").getpixel((150, 500)) < 64


def test_nbval_compares_plain_text_and_streams_only(tmp_path, write_notebook):
    def rich(html, plain):
        saved = new_output("display_data", {"text/html": html, "image/svg+xml": html, "text/plain": plain})
        code = "display({'text/html': 'now', 'image/svg+xml': 'now', 'text/plain': 'now'}, raw=True)"
        return new_code_cell(code, execution_count=1, outputs=[saved])

    stream = new_code_cell("print('now')", execution_count=1, outputs=[new_output("stream", text="then\n")])
    write_notebook(tmp_path / "notebooks/lesson.ipynb", rich("then", "now"), rich("now", "then"), stream)
    for name in ("pyproject.toml", "conftest.py"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    done = subprocess.run([sys.executable, "-m", "pytest", "-v"], cwd=tmp_path, capture_output=True, text=True)
    for result in ("Cell 0 PASSED", "Cell 1 FAILED", "Cell 2 FAILED"):
        assert result in done.stdout
