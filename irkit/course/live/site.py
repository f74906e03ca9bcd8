"""Build the live site in a scratch folder, then put it in place of the last one."""

import shutil
import sys
import tempfile
from pathlib import Path

from irkit.course import lessons
from irkit.course import site as static_site
from irkit.course.live import downloads, runtime
from irkit.course.live.downloads import Say

HERE = Path(__file__).parent
FOLDER_NAME = "live"
LESSON_URL = f"{FOLDER_NAME}/lab/index.html?path={{}}"  # From the static pages, with a notebook's file name.
LISTING = "irkit-files.txt"  # What an export wrote, and so all that the next may remove.


def build_jupyterlite(packages: Path, extensions: list[Path], scratch: Path) -> Path:
    project = scratch / "project"
    runtime.write_course(project / "files")
    shutil.copyfile(HERE / "jupyter-lite.json", project / "jupyter-lite.json")
    ours = Path(shutil.copytree(HERE / "extension", scratch / "extension", copy_function=shutil.copyfile))
    shutil.copyfile(packages / "node_modules/fflate/esm/browser.js", ours / "static/fflate.js")
    command = [
        *(sys.executable, "-m", "jupyterlite_core", "build", "--output-dir=site", "--apps=lab"),
        *("--no-sourcemaps", "--no-unused-shared-packages", "--ignore-sys-prefix"),
        *(f"--LiteBuildConfig.federated_extensions={path}" for path in (*extensions, ours)),
    ]
    downloads.run_tool(command, project, failure="JupyterLite could not build the site:")
    return project / "site"


def files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def refuse_foreign(target: Path) -> None:
    listing = target / LISTING
    ours = {LISTING, *listing.read_text(encoding="utf-8").splitlines()} if listing.is_file() else set()
    foreign = [target] if target.is_file() else [target / name for name in sorted(files_in(target) - ours)]
    if foreign := [path for path in foreign if path.name != ".DS_Store"]:  # macOS leaves one wherever it looks.
        raise FileExistsError(f"{foreign[0]} is not from an earlier export. Move it, or choose another folder.")


def put_in_place(site: Path, target: Path) -> None:
    """Replace an earlier site by two renames, so that a failed export leaves it whole."""
    (site / LISTING).write_text("".join(f"{name}\n" for name in sorted(files_in(site))), encoding="utf-8")
    with tempfile.TemporaryDirectory(prefix=".irkit-", dir=target.parent) as scratch:
        # The copies get today's date. Browsers would keep a file with npm's date of 1985 for years without asking.
        new = Path(shutil.copytree(site, Path(scratch, "new"), copy_function=shutil.copyfile))
        if target.exists():
            target.rename(Path(scratch, "old"))
        new.rename(target)


def export(folder: Path, say: Say) -> None:
    """Write the static pages and the live site, and tell `say` of each step. Nothing is written until both are made."""
    target = (folder / FOLDER_NAME).resolve()
    downloads.require_tools()
    refuse_foreign(target)
    say("Making the static pages")
    pages = static_site.plan(folder, live=LESSON_URL)
    packages = downloads.fetch(say)
    with tempfile.TemporaryDirectory(prefix="irkit-live-") as name:
        scratch = Path(name)
        say("Building JupyterLite")
        extensions = runtime.install(packages, scratch / "site-packages")
        site = build_jupyterlite(packages, extensions, scratch)
        say("Compiling the library for the browser's Python")
        runtime.write_runtime(packages, scratch / "site-packages", site / "python")
        with lessons.writing_to(folder):
            put_in_place(site, target)
    static_site.write(folder, pages)
