"""What every `irkit` subcommand gets from main."""

import argparse
import importlib
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from irkit.cli import doctor, opt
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


def fail_with(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("command", COMMANDS)
def test_an_internal_error_has_a_status_of_its_own(command, monkeypatch, capsys):
    monkeypatch.setattr(importlib.import_module(f"irkit.cli.{command}"), "add_arguments", fail_with(KeyError("x")))
    monkeypatch.delenv("IRKIT_TRACEBACK", raising=False)
    assert main([command]) == 70
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("irkit: internal error: KeyError('x') in fail (test_irkit_command.py:")


def test_an_internal_error_of_irkit_opt_with_its_traceback(monkeypatch, capsys):
    monkeypatch.setenv("IRKIT_TRACEBACK", "1")
    monkeypatch.setattr(opt, "parse_flags", fail_with(RecursionError()))
    assert opt.main([]) == 70
    assert "Traceback" in capsys.readouterr().err


@pytest.mark.parametrize(("command", "status"), [("check", 2), ("hunt", 2), ("export", 1)])
def test_a_full_disk_is_no_counterexample(command, status, monkeypatch):
    monkeypatch.setattr(importlib.import_module(f"irkit.cli.{command}"), "add_arguments", fail_with(OSError("full")))
    assert main([command]) == status


def test_a_read_only_output_is_left_alone(tmp_path, capsys):
    program, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    program.write_text("module {}")
    output.write_text("precious")
    output.chmod(0o444)
    assert opt.main([str(program), "-o", str(output)]) == 1
    assert capsys.readouterr().err == f"irkit-opt: error: {output}: the file is read-only\n"
    assert output.read_text() == "precious"


@pytest.mark.parametrize(
    "words", [["--version"], ["lab", ".", "--copy-only"], ["reset", "04", "."], ["progress", "."]], ids=" ".join
)
def test_a_command_loads_only_what_it_uses(words, tmp_path):
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    script = f"{MAIN}; print(*sys.modules); sys.exit(status)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script, *words], text=True, cwd=tmp_path).split())
    assert not {"numpy", "matplotlib", "ipywidgets", "jupyterlab", "nbconvert", "nbformat", "irkit.passes"} & loaded
    assert {name for name in COMMANDS if f"irkit.cli.{name}" in loaded} <= {words[0]}
