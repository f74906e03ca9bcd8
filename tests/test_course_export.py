"""`irkit export`: the pages, and what Chromium makes of them."""

import base64
import io
import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from irkit.cli.main import main
from irkit.course import lessons, sheet
from irkit.course.site import export
from irkit.widgets.questions import staged

HOSTILE = """</title><script>alert("x")</script> ' \\ $a$ &amp;"""


@pytest.fixture
def site(tmp_path, monkeypatch, write_notebook):
    png = io.BytesIO()
    Image.new("RGB", (1200, 40), "teal").save(png, "PNG")
    widget = {
        "application/vnd.jupyter.widget-view+json": {"model_id": "m", "version_major": 2, "version_minor": 0},
        "image/png": base64.b64encode(png.getvalue()).decode(),
        "text/plain": HOSTILE,
    }
    outputs = [
        new_output("display_data", widget),
        new_output("display_data", {"text/html": "<b id='rich'>rich</b>", "text/plain": "plain"}),
        new_output("display_data", {"text/plain": HOSTILE}),
        new_output("stream", text=HOSTILE),
        new_output("error", ename="Error", evalue=HOSTILE, traceback=[HOSTILE]),
    ]
    start = write_notebook(
        tmp_path / "source/00_start.ipynb",
        new_markdown_cell("# Start\n\n[onward](01_next.ipynb#What-is-a-cast?) [out](https://example.org/a.ipynb)"),
        new_markdown_cell("<details><summary>Hint</summary>\n\nThe `secret`\n\n</details>"),
        new_markdown_cell("```mlir\n%0 = tensor.empty()\n```"),
        new_code_cell(f"# {HOSTILE}", outputs=outputs),
    )
    notebook = nbformat.read(start, as_version=4)
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": {"m": {}}}}
    nbformat.write(notebook, start)
    write_notebook(start.with_name("01_next.ipynb"), new_markdown_cell(f"# `{HOSTILE}`\n\n## What is a `cast`?"))
    monkeypatch.setattr(lessons, "SOURCE", start.parent)
    assert main(["export", str(tmp_path / "site")]) == 0
    return tmp_path / "site"


def dead_links(folder):
    pages = {path.name: BeautifulSoup(path.read_bytes(), "html.parser") for path in folder.iterdir()}
    anchors = {name: {""} | {unquote(tag["id"]) for tag in page.select("[id]")} for name, page in pages.items()}
    links = [(name, urlsplit(link["href"])) for name, page in pages.items() for link in page.select("a[href]")]
    return [
        (name, link.geturl())
        for name, link in links
        if not link.scheme and unquote(link.fragment) not in anchors.get(link.path or name, ())
    ]


def test_links(site):
    assert dead_links(site) == []
    assert 'href="https://example.org/a.ipynb"' in (site / "00_start.html").read_text(encoding="utf-8")
    (site / "01_next.html").unlink()
    assert ("00_start.html", "01_next.html#What-is-a-cast?") in dead_links(site)


def test_hostile_text_stays_text(site):
    start, index = (BeautifulSoup((site / f"{n}.html").read_bytes(), "html.parser") for n in ("00_start", "index"))
    assert not start.select("script") + index.select("script")
    assert start.img["alt"] == HOSTILE
    assert sum(HOSTILE in block.text for block in start.select("pre")) == 4
    assert [link.text for link in index.select("li a")] == ["Start", HOSTILE]


def test_a_block_of_mlir_shows_only_its_text(site):
    page = BeautifulSoup((site / "00_start.html").read_bytes(), "html.parser")
    assert page.select_one(".jp-RenderedMarkdown pre").text.strip() == "%0 = tensor.empty()"


def test_only_earlier_exports_are_replaced(site, capsys):
    assert main(["export", str(site)]) == 0
    (site / "index.html").write_text("my own page")
    assert main(["export", str(site)]) == 1
    assert "index.html is not from an earlier export" in capsys.readouterr().err
    assert (site / "index.html").read_text() == "my own page"


def test_a_file_for_a_folder(site, capsys):
    assert main(["export", str(site / "index.html")]) == 1
    assert "it is not a folder" in capsys.readouterr().err


def test_in_chromium(site, browser):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="Start").click()
    page.wait_for_load_state()
    assert page.locator("img").evaluate("image => image.naturalWidth") == 1200
    assert page.locator("#rich").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1366
    assert page.get_by_text("secret").is_hidden()
    page.get_by_text("Hint").click()
    assert page.get_by_text("secret").is_visible()
    page.get_by_role("link", name="onward").click()
    assert page.locator(":target").inner_text() == "What is a cast?"
    assert {urlsplit(url).scheme for url in requests} == {"file"}
    assert complaints == []


def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_a_linked_data_file_gets_a_page(site, write_notebook):
    (lessons.SOURCE / "plugin").mkdir()
    (lessons.SOURCE / "plugin/Rule.cpp").write_text(f"// {HOSTILE}")
    write_notebook(lessons.SOURCE / "02_cpp.ipynb", new_markdown_cell("[the rule](plugin/Rule.cpp)"))
    export(site)
    assert dead_links(site) == []
    assert read(site / "plugin-Rule.cpp.html").select_one(".code pre").text.strip() == f"// {HOSTILE}"


def test_each_page_links_to_its_live_lesson(site):
    assert "live lesson" not in read(site / "01_next.html").text
    export(site, live="live/?path={}")
    assert read(site / "01_next.html").select_one("a[href='live/?path=01_next.ipynb']")
    assert read(site / "index.html").select_one("a[href='live/?path=00_start.ipynb']")


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport={"width": 390, "height": 844}) as page:
        yield page


def visit(page, path):
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => { one.open = true; })")


def test_on_a_phone(site, phone, write_notebook):
    picture = nbformat.read(lessons.SOURCE / "00_start.ipynb", as_version=4).cells[-1].outputs[0].data
    del picture["application/vnd.jupyter.widget-view+json"]
    saved = {"irkit": {"html": "<div class='irkit'>You are ready.</div>", "widget": True}}
    hints = staged(["a hint"] * 6, "solution " * 20, "why")._repr_html_()
    outputs = [new_output("display_data", picture, metadata=saved), new_output("display_data", {"text/html": hints})]
    blocks = new_markdown_cell("```diff\n-old\n+new\n```\n\n```sh\nirkit lab\n```\n\n```text\nplain\n```")
    write_notebook(lessons.SOURCE / "02_phone.ipynb", blocks, new_code_cell("long " * 40, outputs=outputs))
    visit(phone, export(site).with_name("02_phone.html"))

    assert re.match(r"A still picture of a widget.*\s+You are ready", phone.locator("figure").inner_text())
    assert phone.locator("figure img").bounding_box()["width"] == 1200
    solution = phone.locator(".irkit pre").bounding_box()
    assert solution["width"] > 340 and solution["height"] < 40
    assert phone.locator(".jp-InputArea-editor .highlight").evaluate("code => (code.scrollLeft = 50, code.scrollLeft)")
    parts = (".diff .gd", ".diff .gi", ".sh .highlight", ".text .highlight")
    assert len({phone.locator(one).evaluate("one => getComputedStyle(one).backgroundColor") for one in parts}) == 4


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return export(tmp_path_factory.mktemp("course")).parent


def test_the_real_course_has_no_dead_link(course):
    assert {path.stem for path in course.iterdir()} >= {"index", "sheet", *(path.stem for path in lessons.originals())}
    assert dead_links(course) == []


# Text that is under 11 pixels high, or that lies past the edge of the screen with no way to scroll to it.
UNREADABLE = """() => [...document.querySelectorAll("main *")].filter(node => {
    const hasText = [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());
    if (!node.checkVisibility() || !(hasText || node.naturalWidth)) return false;
    const {a, b} = node.getScreenCTM?.() ?? {a: 1, b: 0}, scale = Math.hypot(a, b);
    if (hasText && parseFloat(getComputedStyle(node).fontSize) * scale < 10.9) return true;
    if (node.naturalWidth && node.width < 0.45 * node.naturalWidth) return true;
    for (let box = node; box.tagName !== "MAIN"; box = box.parentElement) {
        if (getComputedStyle(box).overflowX === "auto") return box.getBoundingClientRect().right > 390;
    }
    return node.getBoundingClientRect().right > 390;
}).map(node => node.outerHTML.slice(0, 80))"""


def test_the_real_course_on_a_phone(course, phone):
    for path in course.iterdir():
        visit(phone, path)
        assert phone.evaluate("document.documentElement.scrollWidth") == 390, path.name
        assert phone.evaluate(UNREADABLE) == [], path.name


def test_the_sheet_quotes_every_section_that_it_names():
    notebooks = [nbformat.read(path, as_version=4) for path in lessons.originals()]
    for sections in sheet.PARTS.values():
        for heading, start in sections.items():
            assert any(re.match(start, block) for block in sheet.blocks_under(heading, notebooks)), heading


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_sheet_is_one_page(course, phone, paper):
    visit(phone, course / "sheet.html")
    for words in ("It forgets nothing", "tensor<*xf32>", "strided<[", "Does it only forget?"):
        assert words in phone.locator("main").inner_text()
    assert len(re.findall(rb"/Type /Page\b", phone.pdf(format=paper))) == 1
