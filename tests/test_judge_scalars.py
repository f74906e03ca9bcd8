"""What compiled code cannot show about the scalar ops: poison, undefined behaviour, and bf16 to the last bit."""

import ml_dtypes
import numpy as np
import pytest

from irkit.ir import bf16, commas
from irkit.judge.elements import format_of, same_bits
from irkit.judge.errors import CannotRun, UndefinedBehaviour
from irkit.judge.interpreter import run
from irkit.judge.memory import show

NAN, INF, UNDEFINED, LOWEST = float("nan"), float("inf"), np.ma.masked_array(1, True), -(2**63)


def apply(op, *values):
    """An op such as `addi %0, %1 : i8`. Its result has the last type written, unless another follows `=>`."""
    op, _, result = op.partition(" => ")
    types = op.split(" : ")[1].split(" to ")
    operands = ["i1" if op.startswith("select") and n == 0 else types[0] for n in range(len(values))]
    result, name = result or types[-1], op if "." in op.split()[0] else f"arith.{op}"
    signature = f"({commas(f'%{n}: {type}' for n, type in enumerate(operands))}) -> {result}"
    return show(run(f"func.func @f{signature} {{ %r = {name}\n return %r : {result} }}", list(values))[0])


@pytest.mark.parametrize(
    ("op", "fine", "result", "poisonous"),
    [
        ("addi %0, %1 overflow<nsw> : i8", (126, 1), "127", (127, 1)),
        ("addi %0, %1 overflow<nuw> : i8", (127, 1), "-128", (-1, 1)),
        ("addi %0, %1 overflow<nsw> : index", (2**63 - 2, 1), str(2**63 - 1), (2**63 - 1, 1)),
        ("subi %0, %1 overflow<nuw> : i64", (1, 1), "0", (0, 1)),
        ("subi %0, %1 overflow<nsw> : i32", (-1, -(2**31)), str(2**31 - 1), (0, -(2**31))),
        ("muli %0, %1 overflow<nsw> : i64", (2**31, -(2**32)), str(LOWEST), (2**31, 2**32)),
        ("muli %0, %1 overflow<nuw> : i5", (15, 2), "-2", (8, 4)),
        ("shli %0, %1 : i8", (1, 7), "-128", (1, 8)),
        ("shli %0, %1 overflow<nsw> : i8", (-1, 7), "-128", (1, 7)),
        ("shli %0, %1 overflow<nuw> : i16", (1, 15), "-32768", (2, 15)),
        ("shrsi %0, %1 : i8", (-8, 7), "-1", (-8, -1)),
        ("shrui %0, %1 exact : i8", (-8, 3), "31", (-8, 4)),
        ("divsi %0, %1 exact : i8", (-6, 3), "-2", (-7, 3)),
        ("trunci %0 overflow<nsw> : i16 to i8", (-128,), "-128", (128,)),
        ("trunci %0 overflow<nuw> : i16 to i8", (255,), "-1", (-1,)),
        ("extui %0 nneg : i8 to i16", (127,), "127", (-1,)),
        ("fptosi %0 : f32 to i8", (-128.9,), "-128", (128,)),
        ("fptoui %0 : f32 to i8", (-0.9,), "0", (-1,)),
        ("fptosi %0 : f64 to i64", (-(2.0**63),), str(LOWEST), (NAN,)),
        ("addf %0, %1 fastmath<nnan> : f32", (INF, 1), "inf", (INF, -INF)),
        ("maxnumf %0, %1 fastmath<nnan> : f32", (2, 1), "2", (NAN, 1)),
        ("mulf %0, %1 fastmath<ninf> : f16", (NAN, 1), "nan", (300, 300)),
        ("cmpf olt, %0, %1 fastmath<fast> : f32 => i1", (0, 1), "True", (INF, 1)),
        ("muli %0, %1 : i8", (0, 1), "0", (0, UNDEFINED)),
        ("select %0, %1, %2 : i8", (True, 5, UNDEFINED), "5", (False, 5, UNDEFINED)),
        ("select %0, %1, %2 : i8", (False, 5, 5), "5", (UNDEFINED, 5, 5)),
    ],
)
def test_poison_starts_where_mlir_says(op, fine, result, poisonous):
    assert apply(op, *fine) == result
    assert apply(op, *poisonous) == "?"


@pytest.mark.parametrize("name", "divsi divui remsi remui ceildivsi ceildivui floordivsi".split())  # noqa: SIM905
@pytest.mark.parametrize("type", ["i8", "index"])
def test_a_division_by_0_or_by_poison_is_undefined(name, type):
    for divisor, cause in ((0, "by 0"), (UNDEFINED, "by an undefined value")):
        with pytest.raises(UndefinedBehaviour, match=cause):
            apply(f"{name} %0, %1 : {type}", 1, divisor)
    assert apply(f"{name} %0, %1 : {type}", UNDEFINED, 1) == "?"


@pytest.mark.parametrize("name", ["divsi", "ceildivsi", "floordivsi"])
def test_a_quotient_that_overflows_is_undefined(name):
    with pytest.raises(UndefinedBehaviour, match="-128 divided by -1"):
        apply(f"{name} %0, %1 : i8", -128, -1)


@pytest.mark.parametrize(
    ("op", "operand", "result"),
    [
        ("math.isinf %0 : f16 => i1", -INF, "True"),
        ("math.isinf %0 : f16 => i1", NAN, "False"),
        ("math.isnormal %0 : f16 => i1", 2.0**-14, "True"),
        ("math.isnormal %0 : f16 => i1", 2.0**-15, "False"),
        ("convertf %0 : f16 to bf16", 259, "260"),
    ],
)
def test_the_ops_that_mlir_22_does_not_compile(op, operand, result):
    assert apply(op, operand) == result


def test_fma_rounds_once():
    """The product is just under a tie, by less than 64 bits can hold beside the addend."""
    assert apply("math.fma %0, %1, %2 : f32", 1 + 2.0**-23, 1 - 2.0**-23, 2.0**24 + 2) == str(2**24 + 2)


def test_another_rounding_mode_is_refused():
    with pytest.raises(CannotRun, match="nearest"):
        apply("truncf %0 upward : f32 to f16", 0.1)


def test_bf16_has_the_bits_of_ml_dtypes():
    format, every = format_of(bf16), np.arange(2**16, dtype=np.uint32)
    singles = ((every << 16)[:, None] | np.array([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)).view(np.float32)
    a, b = format.from_bits(every), format.from_bits(np.random.default_rng(0).permutation(every))
    with np.errstate(all="ignore"):
        assert same_bits(format.fit(singles), singles.astype(ml_dtypes.bfloat16).astype(np.float32)).all()
        for op in (np.add, np.multiply, np.divide):
            theirs = op(a.astype(ml_dtypes.bfloat16), b.astype(ml_dtypes.bfloat16))
            assert same_bits(format.fit(op(a, b)), theirs.astype(np.float32)).all()


def test_a_sparse_constant_is_0_elsewhere():
    constant = "%c = arith.constant sparse<[[0, 2], [1, 0]], [5.0, -1.5]> : tensor<2x3xf32>"
    program = f"func.func @f() -> tensor<2x3xf32> {{ {constant}\n return %c : tensor<2x3xf32> }}"
    assert run(program, [])[0].tolist() == [[0, 0, 5], [-1.5, 0, 0]]
