"""irkit's FileCheck beside LLVM's: `FileCheck-22`, from Debian's llvm-22-tools."""

import shutil
import subprocess
from random import Random

import pytest

from irkit.judge.pin.filecheck import complaint
from irkit.judge.pin.lit import read_commands
from irkit.judge.pin.regex import CheckError

pytestmark = pytest.mark.skipif(not shutil.which("FileCheck-22"), reason="FileCheck-22 is not installed")

OUTPUT = """\
module {
  func.func @one(%arg0: memref<2x3xf32>) {
    %0 = memref.cast %arg0 : memref<2x3xf32> to memref<?x?xf32>
    %1 = memref.cast  %0 : memref<?x?xf32> to memref<*xf32>
    return
  }

  func.func @two(%arg0: tensor<6xf32>) {
    %2 = tensor.expand_shape %arg0 [[0, 1]] output_shape [2, 3]
    return %2, %2
  }
}
"""
LINES = [line.strip() for line in OUTPUT.splitlines() if line]
KINDS = [*[""] * 6, *["-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-LABEL"] * 2, "-COUNT-2", "-EMPTY", "{LITERAL}"]
ODD_KINDS = ["-COUNT-0", "-COUNT-x", "-DAG-NOT", "_NEXT", "-NEXT{LITERAL}", "-OTHER", " ", "S", "{LITERAL"]
WILDCARDS = ["{{.*}}", "{{.+}}", "{{[^ ]*}}", "[[A:.*]]", "[[$B:[^ ]+]]", "{{.*|x}}", "{{[[:space:]]*.*}}"]
ODDITIES = [
    *["[[A]]", "[[$B]]", "%[[#N:]]", "%[[#N+1]]", "[[#]]", "[[#%d,M:]]", "[[@LINE]]", "[[ A]]", "[[A", "{{", "[[1]]"],
    *["{{^}}", "{{$}}", "{{}}", "[[A:]]", "[[[#]]"],
]
REGEX_PARTS = [*"mer.f%0*+?|()^$ -", "[a-z]", "[^ ]", "[]a]", "[z-a]", "[[:digit:]]", "[", "{1,2}", "{2", r"\w", r"\."]
FLAGS = [
    *[""] * 8,
    *["--match-full-lines", "--strict-whitespace", "--strict-whitespace --match-full-lines", "--enable-var-scope"],
    *["--implicit-check-not=tensor", "--check-prefixes=CHECK,X", "--check-prefixes=CHECK,X --allow-unused-prefixes"],
    "-DA=memref",
]
# One line for each rule that chance would seldom meet.
CHOSEN = [
    "CHECK: {{%\\w+}} = memref.cast",
    "CHECK-SAME: module",
    "CHECK-DAG: module\nCHECK-NEXT: func",
    "CHECK: [[A:mem|memref]]\nCHECK: [[A]].cast",
    "CHECK: [[A:m|memref]]{{.*}}) {\nCHECK: = [[A]].cast",
    "CHECK: return [[A:%.]], [[A]]",
    "CHECK: %[[#N:]] =\nCHECK: %[[#N+1]] =\nCHECK: %[[#M:N+2]] =\nCHECK: return %[[#M]]",
    "CHECK: %[[#N:]] = {{.*}} %[[#N-1]]",
    "CHECK-DAG: return\nCHECK-DAG: return\nCHECK-DAG: return",
    "CHECK-DAG: %1 =\nCHECK-DAG: %0 =\nCHECK-NOT: return\nCHECK-DAG: @two",
    "CHECK: }\nCHECK-EMPTY:\nCHECK-NEXT: @two",
    "CHECK-LABEL: @one\nCHECK: expand_shape\nCHECK-LABEL: @two",
    "CHECK-LABEL: @one\nCHECK: @two\nCHECK-LABEL: @two",
    "CHECK-NOT: [[UNSET]]",
    "CHECK: [[0, 1]]",
    "CHECK{LITERAL}: [[0, 1]]",
    "CHECK: {{\\[}}[0, 1]]",
    "COM: CHECK: nowhere\nCHECK: module",
    "NOCHECK: nowhere\nMY-CHECK: nowhere\nsee CHECK: module",
    "CHECK:",
    "CHECK-LABEL: %[[#N:]] = tensor",
    "CHECK-LABEL: [[A:@two]]",
    "CHECK: {{m{1}}}odule",
    "CHECK: {{.*?}}",
]


def random_text(rng, line):
    words = line.split(" ")
    start = rng.randrange(len(words))
    words = words if rng.random() < 0.3 else words[start : start + rng.randint(1, 3)]
    regex = "{{" + "".join(rng.choices(REGEX_PARTS, k=rng.randint(1, 4))) + "}}"
    swaps = [rng.choice(WILDCARDS), rng.choice(ODDITIES), regex]
    return " ".join(rng.choices([word, *swaps], [14, 3, 1, 1])[0] for word in words)


def random_test(seed):
    rng = Random(seed)
    row, checks = rng.randrange(len(LINES)), []
    for _ in range(rng.randint(1, 4)):
        kind = rng.choice(ODD_KINDS if rng.random() < 0.05 else KINDS)
        row = (row + (0 if kind == "-SAME" else rng.choice([1, 1, 1, 0, 2, -1]))) % len(LINES)
        text = "" if kind == "-EMPTY" else random_text(rng, LINES[row])
        checks.append(f"{rng.choices(['CHECK', 'X'], [9, 1])[0]}{kind}: {text}")
    return "\n".join(checks), rng.choice(FLAGS)


def both_verdicts(checks, flags, folder):
    test = f"// RUN: mlir-opt %s | FileCheck %s {flags}\n" + "".join(f"// {line}\n" for line in checks.split("\n"))
    (folder / "test").write_text(test)
    real = subprocess.run(["FileCheck-22", folder / "test", *flags.split()], input=OUTPUT.encode(), capture_output=True)
    try:
        (command,) = read_commands(test)
        ours = complaint(command.checks, OUTPUT, command.options) is None
    except CheckError:
        ours = False
    return real.returncode == 0, ours


def disagreements(tests, folder):
    verdicts = {test: both_verdicts(*test, folder) for test in tests}
    assert 0.15 < sum(real for real, _ in verdicts.values()) / len(verdicts) < 0.85
    return [(test, real) for test, (real, ours) in verdicts.items() if real != ours]


def test_the_chosen_checks_get_llvms_verdict(tmp_path):
    assert disagreements([(checks, "") for checks in CHOSEN], tmp_path) == []


def test_random_checks_get_llvms_verdict(tmp_path):
    assert disagreements(map(random_test, range(300)), tmp_path) == []
