"""`irkit lab`: a learner's copy of the course, open in JupyterLab."""

import argparse
from pathlib import Path

from irkit.course import lessons
from irkit.support.words import shell_word


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irkit lab [DIR] [--copy-only] [JUPYTERLAB_OPTION ...]"
    parser.epilog = f"DIR is ~/{lessons.FOLDER_NAME} unless given. No file in it is ever overwritten."
    parser.add_argument("--copy-only", action="store_true", help="copy the lessons and do not start JupyterLab")
    parser.set_defaults(rest=[])


def awaits_value(option: str) -> bool:
    from jupyterlab.labapp import LabApp

    return "=" not in option and option.startswith("-") and option.lstrip("-") not in LabApp.flags


def split_folder(words: list[str]) -> tuple[Path, list[str]]:
    """Tell DIR from JupyterLab's options. Left to argparse, `--port 9999` would name a folder 9999."""
    for place, word in enumerate(words):
        if not word.startswith("-") and (place == 0 or not awaits_value(words[place - 1])):
            return Path(word), words[:place] + words[place + 1 :]
    return lessons.default_folder(), words


def with_defaults(folder: Path, options: list[str]) -> list[str]:
    """JupyterLab refuses an option that is given twice, so the learner's own takes the place of ours."""
    defaults = {
        "--ServerApp.root_dir": folder,
        "--LabApp.default_url": f"/lab/tree/{lessons.originals()[0].name}",
        # That file lies in a hidden folder, which a browser in a snap or a flatpak may not read.
        "--ServerApp.use_redirect_file": False,
        "--ServerApp.contents_manager_class": "irkit.course.reopening.ContentsManager",
    }
    given = {option.partition("=")[0] for option in options}
    return [*(f"{name}={value}" for name, value in defaults.items() if name not in given), *options]


def run(args: argparse.Namespace) -> int:
    folder, options = split_folder(args.rest)
    folder = folder.absolute()
    added = lessons.copy_missing(folder)
    print(f"Your lessons are in {folder} ({len(added)} added).")
    for name in lessons.outdated(folder):
        command = f"irkit reset {name} {shell_word(folder)}"
        print(f"{name} has a newer version. To get it and keep yours beside it: {command}")
    if not args.copy_only:
        from jupyterlab.labapp import LabApp

        print("Starting JupyterLab. Press Ctrl-C twice to stop it.", flush=True)
        LabApp.launch_instance(with_defaults(folder, options))  # type: ignore[no-untyped-call]
    return 0
