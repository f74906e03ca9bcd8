"""A lesson under `irkit lab`, opened again after a reload and on the next day."""

import sys
from contextlib import contextmanager

from lab_browser import Lab, server, tab

IRKIT = [sys.executable, "-c", "import sys; from irkit.cli.main import main; sys.exit(main())"]


def test_a_widget_outlives_a_reload_and_then_asks_to_be_run(browser, tmp_path, write_notebook):
    folder = tmp_path / "course"
    notebook = write_notebook(folder / "00_start_here.ipynb", "import ipywidgets\nipywidgets.HTML('<b>ali' + 've</b>')")

    @contextmanager
    def opened(url):
        with tab(browser, url) as page:
            lab = Lab(page, folder)
            lab.open("00_start_here")
            yield lab

    with server([*IRKIT, "lab", str(folder)], tmp_path / "home") as url:
        with opened(url) as lab:
            lab.run_all()
            lab.page.evaluate("panel.context.save()")
        with opened(url) as lab:
            lab.page.locator(".widget-html b", has_text="alive").wait_for()
    saved = notebook.read_bytes()

    with server([*IRKIT, "lab", str(folder)], tmp_path / "home") as url, opened(url) as lab:
        lab.settle()
        assert lab.output(0).text_content().startswith("Run this cell again")
        assert notebook.read_bytes() == saved
        lab.run_all()
        assert lab.output(0).text_content().strip() == "alive"
