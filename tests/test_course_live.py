"""Building the live site, with stand-ins for pip and npm. tools/live_trial.py builds the real one and uses it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from irkit.cli.main import main
from irkit.course import site as static_site
from irkit.course.live import downloads, site


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache/live"
    monkeypatch.setattr(downloads, "cache_folder", lambda: folder)
    monkeypatch.setattr(downloads, "require_tools", lambda: None)
    monkeypatch.setattr(static_site.Site, "pages", lambda _: {"index.html": "<p>A page</p>"})
    return folder


def fake_clients(monkeypatch, failing=None):
    called = []

    def run(command, cwd, **_):
        called.append(client := "pip" if "pip" in command else "npm")
        Path(cwd, f"from-{client}").touch()
        return subprocess.CompletedProcess(command, int(client == failing))

    monkeypatch.setattr(subprocess, "run", run)
    return called


def built(folder, **files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def test_all_that_is_missing_is_named_before_anything_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(downloads, "find_spec", lambda name: None)
    assert main(["export", str(tmp_path / "out"), "--live"]) == 1
    assert re.fullmatch(r'irkit: error: --live needs the "live" extra .* and Node\.js .*\n', capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


def test_packages_are_fetched_once(cache, monkeypatch):
    called = fake_clients(monkeypatch)
    assert downloads.fetch(print) == downloads.fetch(print) == cache
    assert called == ["pip", "npm"] and (cache / "from-npm").exists()


@pytest.mark.parametrize("client", ["pip", "npm"])
def test_a_failed_fetch_names_its_client_and_is_not_kept(client, cache, tmp_path, monkeypatch, capsys):
    fake_clients(monkeypatch, failing=client)
    assert main(["export", str(tmp_path / "out"), "--live"]) == 1
    assert f"{client} could not fetch" in capsys.readouterr().err
    assert list(cache.parent.iterdir()) == list((tmp_path / "out").iterdir()) == []


def test_a_new_site_replaces_all_of_the_last(tmp_path):
    target = tmp_path / "out/live"
    target.parent.mkdir()
    site.put_in_place(built(tmp_path / "first", both="old", gone="old"), target)
    site.refuse_foreign(target)
    site.put_in_place(built(tmp_path / "second", both="new"), target)
    assert site.files_in(target.parent) == {"live/both", f"live/{site.LISTING}"}
    assert (target / "both").read_text() == "new"


@pytest.mark.parametrize("name", ["live", "live/notes.txt", "live/files/mine.ipynb", "index.html"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_file_from_no_export_stops_it_before_any_fetch(name, exported_before, cache, tmp_path, monkeypatch, capsys):
    called, mine = fake_clients(monkeypatch), tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    if exported_before and name != "live":
        site.put_in_place(built(tmp_path / "first", page="old"), tmp_path / "out/live")
    mine.parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    assert main(["export", str(tmp_path / "out"), "--live"]) == 1
    assert f"{mine} is not from an earlier export" in capsys.readouterr().err
    assert mine.read_text() == "mine" and called == []


def test_every_package_is_pinned_by_version_and_hash():
    wheels = [line for line in (downloads.PINS / "wheels.txt").read_text().splitlines() if not line.startswith("#")]
    assert wheels and all(re.fullmatch(r"[\w-]+==[\d.]+ --hash=sha256:\w{64}", line) for line in wheels)
    wanted = json.loads((downloads.PINS / "package.json").read_bytes())["dependencies"]
    locked = json.loads((downloads.PINS / "package-lock.json").read_bytes())["packages"]
    assert wanted == {name: locked[f"node_modules/{name}"]["version"] for name in wanted}
    # Without an address, npm uses the registry that the user has chosen.
    assert all("integrity" in entry and "resolved" not in entry for name, entry in locked.items() if name)
