"""What every `irkit` subcommand gets from main."""

import argparse
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from irkit.cli import doctor
from irkit.cli.main import COMMANDS, main, parse

MAIN = "import sys; from irkit.cli.main import main; status = main()"


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"irkit {version('irkit')}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: irkit {command}")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [([], "choose a command"), (["labs"], "invalid choice"), (["export"], "DIR"), (["doctor", "-x"], "-x")],
)
def test_bad_usage(words, complaint, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert complaint in capsys.readouterr().err.splitlines()[-1]


def test_further_words_reach_the_subcommand_untouched():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed")
    parser.set_defaults(rest=[])
    args = parse(parser, ["--seed", "1", "--other", "--", "--seed", "2", "--pass=a b"])
    assert (args.seed, args.rest) == ("1", ["--other", "--seed", "2", "--pass=a b"])


def test_ctrl_c(monkeypatch, capsys):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(doctor, "doctor", interrupt)
    assert main(["doctor"]) == 130
    assert capsys.readouterr().err == "irkit: interrupted\n"


def test_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([sys.executable, "-c", MAIN, "--version"], stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert "Traceback" not in done.stderr
    assert "BrokenPipeError" not in done.stderr


def test_start_up_loads_nothing_heavy():
    script = f"{MAIN}; import irkit.cli.lab, irkit.cli.export, irkit.cli.doctor; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "--version"], text=True).split()
    assert "irkit.cli.lab" in loaded
    assert not {"numpy", "matplotlib", "ipywidgets", "jupyterlab", "nbconvert"} & set(loaded)
