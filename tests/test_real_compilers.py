"""Finding a compiler, and living with a bad one."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from real_cases import CONVERTING, SLICE, each_compiler, needs, saved, stand_in

from irkit.cli.main import main
from irkit.real import compilers
from irkit.real.compilers import choose_compiler, find_compilers

pytestmark = pytest.mark.skipif(os.name == "nt", reason="looks at processes as POSIX does")
COMMANDS = ["blame", "reduce", "hunt"]
IRKIT = [sys.executable, "-c", "import sys; from irkit.cli.main import main; sys.exit(main())"]


def words_for(command, folder, program=CONVERTING):
    return [command, "--seconds", "0.1"] if command == "hunt" else [command, saved(folder, program)]


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(pid))
        for _ in range(100):  # A killed process takes a moment to go.
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            time.sleep(0.05)
        return True
    return False


def test_the_newest_compiler_on_the_path_comes_first(tmp_path, monkeypatch):
    for name in ("mlir-opt-19", "mlir-opt-22", "mlir-opt", "mlir-opt-22.txt"):
        (tmp_path / name).touch(0o755)
    (tmp_path / "mlir-opt-23").touch(0o644)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(compilers, "_packaged", lambda: None)
    assert [compiler.name for compiler in find_compilers()] == ["mlir-opt", "mlir-opt-22", "mlir-opt-19"]
    assert "cannot run mlir-opt" in find_compilers()[0].describe()


@needs("iree-opt")
def test_the_package_serves_when_the_path_has_none_and_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["blame", saved(tmp_path, SLICE), "--", "--canonicalize"]) == 0
    assert "iree-opt (LLVM 2" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["blame", "reduce"])
def test_with_no_compiler_the_message_says_how_to_get_one(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(compilers, "_packaged", lambda: None)
    assert main([*words_for(command, tmp_path), "--", "--canonicalize"]) == 2
    assert "irkit[mlir]" in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("os.abort()", "crashed, with signal 6"),
        ("pass", "printed no module"),
        ("while True: os.write(1, b'y' * 99999)", "printed more than 64 MiB"),
        ("while True: os.write(2, b'y' * 99999)", "printed more than 64 MiB"),
        ("time.sleep(600)", "still running"),
        ("os.write(2, b'no \\x1b[2J\\xff' + b'x' * 9999); sys.exit(1)", "refuses the flags"),
    ],
    ids=["crashes", "silent", "floods", "floods-errors", "hangs", "rude"],
)
def test_a_bad_compiler_gets_one_line_and_leaves_nothing(command, code, said, tmp_path, monkeypatch, capsys):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TMPDIR", str(work))
    monkeypatch.setattr(compilers, "FIRST_RUN_S", 0)
    family = f"print(os.getpid(), subprocess.Popen(['sleep', '600']).pid, file=open({str(tmp_path / 'pids')!r}, 'a'))"
    options = ["--opt", stand_in(tmp_path, f"{family}\n{code}"), "--timeout", "1" if "sleep" in code else "30"]
    assert main([*words_for(command, tmp_path), *options, "--", "--canonicalize"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line and line.isprintable() and len(line) < 1000
    assert not any(map(is_running, (tmp_path / "pids").read_text().split())) and not list(work.iterdir())


@each_compiler
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("flag", ["--no-such-pass", "--canonicalize=speed=11", "other.mlir", "--pass-pipeline=any("])
def test_refused_flags_are_named(compiler, command, flag, tmp_path, capsys):
    assert main([*words_for(command, tmp_path), "--opt", compiler, "--", flag]) == 2
    said = capsys.readouterr().err
    assert f"{compiler} refuses the flags" in said and flag in said


@each_compiler
def test_a_compiler_without_an_action_log_is_too_old_to_step_but_can_reduce(compiler, tmp_path, capsys):
    real = choose_compiler(compiler).path
    refusal = "if '--log-actions-to=-' in sys.argv: sys.exit(\"Unknown command line argument '--log-actions-to=-'\")"
    old = stand_in(tmp_path, f"{refusal}\nos.execv({real!r}, sys.argv)")
    assert main([*words_for("blame", tmp_path), "--opt", old, "--", "--canonicalize"]) == 2
    assert "too old to step" in capsys.readouterr().err and "too old" in choose_compiler(old).describe()
    assert main([*words_for("reduce", tmp_path), "--opt", old, "--", "--canonicalize"]) == 0


@each_compiler
@pytest.mark.parametrize("command", COMMANDS)
def test_no_shell_reads_a_users_text(compiler, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for options in (
        ["--opt", f"{compiler}; touch made"],
        ["--opt", compiler, "--", "--cse $(touch made) `touch made`"],
    ):
        assert main([*words_for(command, tmp_path), *options]) == 2
    assert not Path("made").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "kill"])
@pytest.mark.parametrize("words", [["blame"], ["hunt", "--jobs", "2"]], ids=["blame", "hunt"])
def test_stopping_irkit_stops_its_compilers(words, stop, tmp_path):
    pids = tmp_path / "pids"
    code = f"""if "func" in sys.stdin.read():
    print(os.getpid(), os.getppid(), file=open({str(pids)!r}, "a"), flush=True)
    time.sleep(600)
print('"builtin.module"() ({{}}) : () -> ()')"""
    file = [saved(tmp_path, SLICE)] if words == ["blame"] else []
    options = ["--opt", stand_in(tmp_path, code), "--timeout", "600", "--", "--canonicalize"]
    with subprocess.Popen([*IRKIT, *words, *file, *options], stderr=subprocess.PIPE, text=True) as irkit:
        while irkit.poll() is None and not (pids.exists() and pids.read_text()):
            time.sleep(0.05)
        irkit.send_signal(stop)
        said = irkit.communicate(timeout=60)[1]
    assert irkit.returncode == 130 and "Traceback" not in said
    assert not any(map(is_running, pids.read_text().split()))
