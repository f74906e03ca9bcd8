"""tools/record_builds.py, on a stand-in compiler that fails in every way and on a real one."""

import shutil
import sys
from types import SimpleNamespace

import pytest
from record_builds import BUILDS, Build, record, run

COMPILER = """
import os, sys
flag = sys.argv[1]
if flag == "--version":
    print("LLVM (http://llvm.org/):\\n  LLVM version 1.2.3")
elif flag == "--old-name":
    print(sys.stdin.read().upper())
elif flag == "--refuse":
    sys.exit("Try: '/home/someone/bin/mlir-opt --help', or https://llvm.org/docs/")
elif flag == "--abort":
    print("/build/llvm/Casting.h:9: Assertion failed.\\nStack dump:\\n0. /lib/libc.so", file=sys.stderr, flush=True)
    os.kill(os.getpid(), 15)
while flag == "--loop":
    pass
"""


class StandIn(Build):
    def command(self):
        return [sys.executable, "-c", COMPILER]


STAND_IN = StandIn("Stand-in", "debian", "none", {"--pass": "--old-name"})


def test_the_record():
    bug = SimpleNamespace(name="bug", example="ir", flags=["--pass"])
    answer = {"build": "Stand-in", "version": "1.2.3", "outcome": "output", "text": "IR"}
    assert record({"bug": bug}, (STAND_IN,)) == {"bug": {"program": "ir", "flags": ["--pass"], "builds": [answer]}}


def test_an_error_names_no_path():
    assert run(STAND_IN, "", ["--refuse"])[1:] == ("error", "Try: 'mlir-opt --help', or https://llvm.org/docs/")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_a_crash_keeps_its_assertion_and_not_its_stack():
    assert run(STAND_IN, "", ["--abort"])[1:] == ("crash", "Casting.h:9: Assertion failed.\nEnded by SIGTERM.")


def test_an_endless_loop():
    assert run(STAND_IN, "", ["--loop"], timeout=0.2)[1:] == ("timeout", "Still running after 0.2 seconds.")


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs Debian's mlir-22-tools")
def test_a_real_build():
    [build] = [build for build in BUILDS if build.label == "MLIR 22"]
    version, outcome, text = run(build, "func.func @f() {\n  return %x : f32\n}", ["--canonicalize"])
    assert (version.split(".")[0], outcome) == ("22", "error")
    assert text.startswith("<stdin>:2:10: error: use of undeclared SSA value name")
