"""Programs and compilers that the tests of irkit.real share."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from irkit.real.compilers import find_compilers

AT_HAND = {compiler.name for compiler in find_compilers()}


def needs(*names):
    missing = [name for name in names if name not in AT_HAND and not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


each_compiler = pytest.mark.parametrize(
    "compiler", [pytest.param(name, marks=needs(name)) for name in ("mlir-opt-22", "iree-opt")]
)

# Three patterns fire, and nothing goes wrong.
SLICE = """func.func @f(%t: tensor<4xi32>) -> tensor<?xi32> {
  %two = arith.constant 2 : index
  %vague = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %part = tensor.extract_slice %vague[1] [%two] [1] : tensor<?xi32> to tensor<?xi32>
  %sum = arith.addi %part, %part : tensor<?xi32>
  return %sum : tensor<?xi32>
}
"""
# FoldFillWithCopy makes a fill that does not verify.
CONVERTING = """func.func @g(%v: f32, %a: tensor<4xf32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %filled = linalg.fill ins(%v : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %copied = linalg.copy ins(%filled : tensor<4xf32>) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  return %copied : tensor<4xi32>
}
"""
# FoldInsertPadIntoFill gives a wrong result.
STRIDED_PAD = """func.func @h(%t: tensor<2xi32>, %v: i32, %out: tensor<6xi32>) -> tensor<6xi32> {
  %filled = linalg.fill ins(%v : i32) outs(%out : tensor<6xi32>) -> tensor<6xi32>
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<2xi32> to tensor<3xi32>
  %spread = tensor.insert_slice %padded into %filled[0] [3] [2] : tensor<3xi32> into tensor<6xi32>
  return %spread : tensor<6xi32>
}
"""
# A right pattern removes the branch. Then the fold of expand_shape is wrong, among others that are right.
FOLD_AFTER_PATTERN = """\
func.func @k(%t: tensor<?x0xi32>, %either: i1, %n: index) -> (tensor<?x0xi32>, index) {
  %zero = arith.constant 0 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x0xi32> into tensor<?xi32>
  %chosen:2 = scf.if %either -> (tensor<?xi32>, index) {
    scf.yield %flat, %zero : tensor<?xi32>, index
  } else {
    scf.yield %flat, %zero : tensor<?xi32>, index
  }
  %same = arith.addi %n, %chosen#1 : index
  %rows = tensor.expand_shape %chosen#0 [[0, 1]] output_shape [%n, 0] : tensor<?xi32> into tensor<?x0xi32>
  %again = arith.subi %same, %chosen#1 : index
  return %rows, %again : tensor<?x0xi32>, index
}
"""


def among_others(program, copies):
    """The program, between functions on which many patterns are tried and some fire."""
    others = [SLICE.replace("@f", f"@f{number}") for number in range(copies)]
    return "".join([*others[: copies // 2], program, *others[copies // 2 :]])


def saved(folder, text):
    (path := Path(folder, "input.mlir")).write_text(text, encoding="utf-8")
    return str(path)


def stand_in(folder, code):
    """A command that runs this Python code in place of a compiler."""
    (path := Path(folder, "stand_in.py")).write_text(f"import os, subprocess, sys, time\n{code}\n", encoding="utf-8")
    return shlex.join([sys.executable, "-S", str(path)])
