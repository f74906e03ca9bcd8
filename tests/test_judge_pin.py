"""A regression test is judged by what it notices, and may be written as LLVM's tests are."""

import pytest

from irkit import parse_type
from irkit.bugs import BUGS
from irkit.bugs.element_type import copies
from irkit.bugs.writing import filecheck_test
from irkit.judge.pin import pin

LESSONS = [bug for bug in BUGS.values() if bug.test_solution]
FLIP = BUGS["transpose-cast"]
RUN = "// RUN: irkit-opt %s --canonicalize | filecheck %s\n"


@pytest.mark.parametrize("bug", LESSONS, ids=lambda bug: bug.name)
def test_our_regression_test_pins_the_bug(bug):
    pinned = pin(bug, bug.test_solution)
    assert pinned.passed, pinned
    assert pinned.with_fix.passed and not pinned.with_bug.passed


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("// RUN:", "//", "needs a line"),
        ("| filecheck %s", "| filecheck %s; touch x", "must have the form"),
        ("irkit-opt %s", "irkit-opt %s --bug=ranked-return", "Leave `--bug` out"),
        ("irkit-opt %s", "irkit-opt %s -o x", "can only be passes"),
        ("irkit-opt %s", "irkit-opt %s '", "not closed"),
        ("// CHECK", "// ", "checks nothing"),
        ("CHECK-LABEL:", "CHECK-SAME:", "needs a plain `CHECK:` line above"),
        ("CHECK-SAME:", "CHECK-SAME", "needs a colon"),
        ("| filecheck %s", "", "checks nothing"),
        ("| filecheck %s", "| filecheck %s \\", "ends in a backslash"),
        ("| filecheck %s", "| filecheck %s --check-prefixes=CHECK,OTHER", "nothing with the prefix `OTHER`"),
        ("| filecheck %s", "| filecheck %s --colour", "does not have the flag"),
        ("| filecheck %s", "| cat | filecheck %s", "must have the form"),
        ("-> memref<2x3xf32", "{{((.*)*)*(.*)*never}}", "fails with the fix too"),
        ("return", "retrun", "mend the program"),
        ("-> memref<2x3xf32", "-> memref<*xf32", "passes with the bug and fails with the fix"),
        ("-> memref<2x3xf32", "-> nothing", "fails with the fix too"),
        ("-> memref<2x3xf32", "-> memref", "no CHECK line looks at the difference"),
        ("tensor<*xf32>", "tensor<2x3xf32>", "does not set the bug off"),
        ("-> memref<2x3xf32", "{{(}}", "no POSIX regular expression"),
        ("-> memref<2x3xf32", "[[UNSET]]", "CHECK line"),
    ],
)
def test_a_test_that_does_not_pin_the_bug_is_explained(old, new, said):
    bug = BUGS["ranked-return"]
    pinned = pin(bug, bug.test_solution.replace(old, new))
    assert not pinned.passed
    assert said in pinned.message


@pytest.mark.parametrize(
    "head",
    [
        "// RUN: mlir-opt %s -canonicalize | FileCheck %s\n// CHECK: memref.cast",
        '// RUN: mlir-opt -split-input-file -canonicalize="test-convergence" %s | FileCheck %s\n// CHECK: memref.cast',
        "// RUN: mlir-opt-22 < %s --canonicalize 2>&1 | FileCheck-22 %s --check-prefix FOLD\n// FOLD: memref.cast",
        "// RUN: mlir-opt %s \\\n// RUN:   --canonicalize \\\n// RUN: | FileCheck %s\n// CHECK{LITERAL}: memref.cast",
        "// RUN: mlir-opt %s | mlir-opt --canonicalize | FileCheck %s -check-prefixes=A,B\n// A: func\n// B-NEXT: cast",
        "// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.func(canonicalize))' | FileCheck %s\n// CHECK: cast",
        '// RUN: mlir-opt %s --canonicalize --mlir-print-op-generic | FileCheck %s\n// CHECK: "memref.cast"',
        f"{RUN}// RUN: mlir-opt %s | FileCheck %s --check-prefix=PLAIN\n// CHECK: memref.cast\n// PLAIN: func",
        f"\N{BYTE ORDER MARK}{RUN}//\tCHECK:\tmemref.cast".replace("\n", "\r\n"),
        "// RUN: mlir-opt %s --canonicalize --split-input-file --verify-diagnostics | FileCheck %s\n"
        "func.func @bad(%x: tensor<2xf32>) {\n  // expected-error @+1 {{cast incompatible}}\n"
        "  %y = tensor.cast %x : tensor<2xf32> to tensor<3xf32>\n  return\n}\n// -----\n// CHECK: memref.cast",
    ],
)
def test_the_forms_of_llvms_tests_are_taken(head):
    pinned = pin(FLIP, f"{head}\n{FLIP.example}")
    assert pinned.passed, pinned


def test_every_run_line_must_succeed():
    second = "// RUN: mlir-opt %s | FileCheck %s --check-prefix=B\n// B: nowhere\n"
    assert "fails with the fix too" in pin(FLIP, second + FLIP.test_solution).message


@pytest.mark.parametrize(
    ("name", "checks", "passes"),
    [
        ("transpose-cast", ["CHECK: func"], False),
        ("transpose-cast", ["CHECK: memref.transpose"], False),
        ("transpose-cast", ["CHECK: memref<2x3xf32>", "COM: CHECK: memref.cast"], False),
        ("transpose-cast", ["CHECK: memref.cast", "CHECK: memref.transpose"], True),
        ("transpose-cast", ["CHECK: memref.transpose %cast"], True),
        ("unranked-source", ["CHECK: func"], False),
        ("unranked-source", ["CHECK: tensor.cast", "CHECK: linalg.matmul{{.*}}tensor<3x4xf32>"], False),
        ("unranked-source", ["CHECK: linalg.matmul{{.*}}tensor<?x3xf32>"], True),
        ("element-type", ["CHECK: func"], False),
        ("element-type", ["CHECK-NOT: tensor.cast"], True),
        ("element-type", ["CHECK: tensor.empty", "CHECK-NOT: tensor.cast", "CHECK: linalg.copy"], True),
        ("element-type", ["CHECK: linalg.copy", "CHECK-NOT: tensor.cast"], False),
        ("ranked-return", ["CHECK: memref<2x3xf32"], False),
        ("ranked-return", ["CHECK: return{{.*}}2x3"], True),
    ],
)
def test_the_checks_must_look_at_what_the_lesson_asks_for(name, checks, passes):
    bug = BUGS[name]
    assert pin(bug, filecheck_test(bug.flags, checks, bug.example)).passed is passes


def test_lesson_08s_checks_are_ready_once_its_program_converts():
    checks = ["CHECK: tensor.empty", "CHECK-NOT: tensor.cast", "CHECK: linalg.copy"]
    program = copies(parse_type("tensor<4xf16>"), parse_type("tensor<4xf32>"))
    bug = BUGS["element-type"]
    assert pin(bug, filecheck_test(bug.flags, checks, program)).passed


def test_a_check_that_only_finds_the_loop_does_not_pin_its_type():
    bug = BUGS["loop-cast"]
    vague = bug.test_solution.replace("-> (tensor<?xi32>)\n// CHECK: tensor.extract_slice", "-> (")
    assert "which type that loop carries" in pin(bug, vague).message


def test_a_python_escape_gets_advice():
    pinned = pin(FLIP, RUN + "// CHECK: {{%\\w+}} = memref.cast\n" + FLIP.example)
    assert not pinned.passed and "FileCheck has no \\w" in pinned.with_fix.complaint
