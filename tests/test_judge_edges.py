"""`check_pair` finds a rewrite that is wrong only at an edge, and lets a right one pass."""

import re

import pytest

from irkit.cli.check import INPUTS
from irkit.ir import parse
from irkit.judge.compare import check_on, check_pair


def f(arguments, result, *ops):
    """It returns %r. `%c5` is the index 5, `%i5` the i32 and `%f5` the f32, where `_` is a point and `m` a minus."""
    text, types = "\n".join(ops), {"c": "index", "i": "i32", "f": "f32"}
    lines = [f"func.func @f({arguments}) -> ({result}) {{"]
    for kind, digits in dict.fromkeys(re.findall(r"%([cif])(m?\d[\d_]*)", text)):
        number = digits.replace("m", "-").replace("_", ".")
        lines.append(f"%{kind}{digits} = arith.constant {float(number) if kind == 'f' else number} : {types[kind]}")
    return "\n".join([*lines, text, f"return %r : {result}" if result else "return", "}"])


def pair(arguments, result, before, after, both=()):
    return [f(arguments, result, *both, *ops.split("; ")) for ops in (before, after)]


def check(before, after):
    return check_pair(parse(before), parse(after), INPUTS)


X, XY, XYZ, AB = "%x: f32", "%x: f32, %y: f32", "%x: f32, %y: f32, %z: f32", "%a: i32, %b: i32"
T, M, V = "tensor<?xf32>", "memref<?xf32>", "tensor<64xf32>"
SAME_X, SAME_A = "%r = arith.mulf %x, %f1 : f32", "%r = arith.addi %a, %i0 : i32"
SIZE = f"%n = tensor.dim %t, %c0 : {T}"


def unless(condition, type, odd, usual):
    return f"%p = {condition}; %r = arith.select %p, {odd}, {usual} : {type}"


def count(low, high, step="%c1", name="%r"):
    loop = f"{name} = scf.for %k = {low} to {high} step {step} iter_args(%s = %c0) -> index {{"
    return f"{loop}; %u = arith.addi %s, %c1 : index; scf.yield %u : index }}"


def total(source, type, into="%zero", name="%sum"):
    return f"{name} = linalg.reduce {{ arith.addf }} ins({source} : {type}) outs({into} : tensor<f32>) dimensions = [0]"


WRONG = {
    "-0": (pair(X, "f32", "%r = arith.addf %x, %f0 : f32", SAME_X), "%x = -0"),
    "NaN": (pair(X, "i1", "%r = arith.cmpf oeq, %x, %x : f32", "%r = arith.constant true"), "%x = nan"),
    "infinity": (
        pair(X, "i1", "%d = arith.subf %x, %x : f32; %r = math.isnan %d : f32", "%r = math.isnan %x : f32"),
        "inf",
    ),
    "two zeros": (
        pair(
            XY,
            "f32",
            "%r = arith.maximumf %x, %y : f32",
            unless("arith.cmpf ugt, %x, %y : f32", "f32", "%s", "%y"),
            ["%q = math.isnan %y : f32", "%s = arith.select %q, %y, %x : f32"],
        ),
        "%x = 0\n%y = -0",
    ),
    "the largest integer": (
        pair(
            "%a: i32",
            "i1",
            "%n = arith.addi %a, %i1 : i32; %r = arith.cmpi sgt, %n, %a : i32",
            "%r = arith.constant true",
        ),
        "%a = 2147483647",
    ),
    "the lowest by -1": (
        pair(
            AB,
            "i32",
            "%r = arith.remsi %a, %b : i32",
            "%q = arith.divsi %a, %b : i32; %m = arith.muli %q, %b : i32; %r = arith.subi %a, %m : i32",
        ),
        "divided by -1",
    ),
    "a new promise": (
        pair(AB, "i32", "%r = arith.addi %a, %b : i32", "%r = arith.addi %a, %b overflow<nsw> : i32"),
        "undefined",
    ),
    "a hoisted division": (
        pair(
            AB,
            "i32",
            "%r = scf.if %p -> i32 { %q = arith.divui %a, %b : i32; scf.yield %q : i32 } else { scf.yield %a : i32 }",
            "%q = arith.divui %a, %b : i32; %r = arith.select %p, %q, %a : i32",
            ["%p = arith.cmpi ne, %b, %i0 : i32"],
        ),
        "%b = 0",
    ),
    "an integer constant": (
        pair(AB, "i32", SAME_A, unless("arith.cmpi eq, %b, %i70001 : i32", "i32", "%b", "%a")),
        "%b = 70001",
    ),
    "a float constant": (
        pair(X, "i1", "%r = arith.cmpf olt, %x, %f123_25 : f32", "%r = arith.cmpf ole, %x, %f123_25 : f32"),
        "%x = 123.25",
    ),
    "a negative index": (
        pair("%k: index", "index", "%r = arith.divsi %k, %c4 : index", "%r = arith.shrsi %k, %c2 : index"),
        "%k = -",
    ),
    "an index past 32 bits": (
        pair(
            "%k: index",
            "index",
            "%r = arith.addi %k, %c0 : index",
            "%n = arith.index_cast %k : index to i32; %r = arith.index_cast %n : i32 to index",
        ),
        "%k = 2147483648",
    ),
    "the last index": (
        pair(
            "%t: tensor<100xf32>, %k: index",
            "f32",
            "%r = tensor.extract %t[%k] : tensor<100xf32>",
            "%j = arith.remui %k, %c99 : index; %r = tensor.extract %t[%j] : tensor<100xf32>",
        ),
        "%k = 99",
    ),
    "size 0": (
        pair(f"%t: {T}", "index", "%r = arith.addi %n, %c0 : index", "%r = arith.maxsi %n, %c1 : index", [SIZE]),
        "%t = []",
    ),
    "a large size": (
        pair(f"%t: {T}", "index", "%r = arith.addi %n, %c0 : index", "%r = arith.minsi %n, %c1000 : index", [SIZE]),
        "was 1001",
    ),
    "two large sizes": (
        pair(
            "%t: tensor<?x?xf32>",
            "index",
            "%r = arith.minsi %m, %n : index",
            "%r = affine.min affine_map<(m, n) -> (m, n, 16)>(%m, %n)",
            ["%m = tensor.dim %t, %c0 : tensor<?x?xf32>", "%n = tensor.dim %t, %c1 : tensor<?x?xf32>"],
        ),
        "is now 16",
    ),
    "no trip": (
        pair(
            "%n: index",
            "index",
            count("%c0", "%n"),
            count("%c1", "%n", name="%rest") + "; %r = arith.addi %rest, %c1 : index",
        ),
        "%n = 0",
    ),
    "a remainder of trips": (
        pair(
            "%n: index",
            "index",
            count("%c0", "%n"),
            count("%c0", "%n", "%c4", "%tiles") + "; %r = arith.muli %tiles, %c4 : index",
        ),
        "was 1",
    ),
    "a size that must divide": (
        pair(
            f"%t: {T}",
            "f32",
            "%r = tensor.extract %t[%c1] : " + T,
            "%r = tensor.extract %t[%q] : " + T,
            [
                SIZE,
                "%q = arith.divui %n, %c24 : index",
                f"%e = tensor.expand_shape %t [[0, 1]] output_shape [%q, 24] : {T} into tensor<?x24xf32>",
            ],
        ),
        "was 2, and is now 3",
    ),
    "a shift between plain memrefs": (
        pair(
            f"%a: {M}, %b: {M}, {X}",
            "f32",
            f"memref.store %x, %a[%c1] : {M}; %r = memref.load %b[%c0] : {M}",
            f"%r = memref.load %b[%c0] : {M}; memref.store %x, %a[%c1] : {M}",
        ),
        "in the buffer of %a, shifted by 1",
    ),
    "a returned stack buffer": (
        pair("", "memref<f32>", "%r = memref.alloc() : memref<f32>", "%r = memref.alloca() : memref<f32>"),
        "freed",
    ),
    "a store to a global": (
        [
            "memref.global @g : memref<f32> = dense<1.0>\n" + text
            for text in pair(X, "", "%m = memref.get_global @g : memref<f32>; memref.store %x, %m[] : memref<f32>", "")
        ],
        "the global @g",
    ),
    "a global that may have changed": (
        [
            "memref.global @g : memref<f32> = dense<1.0>\n" + text
            for text in pair(
                "",
                "f32",
                "%m = memref.get_global @g : memref<f32>; %r = memref.load %m[] : memref<f32>",
                "%r = arith.constant 1.0 : f32",
            )
        ],
        "is now 1",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_rewrite_that_is_wrong_at_an_edge_is_found(name):
    (before, after), said = WRONG[name]
    assert said in str(check(before, after).failure)
    assert check(before, before).passed


def regrouped(flags):
    before = f"%s = arith.addf %x, %y {flags} : f32; %r = arith.addf %s, %z {flags} : f32"
    return pair(XYZ, "f32", before, "%s = arith.addf %y, %z : f32; %r = arith.addf %x, %s : f32")


def fused(flags):
    before = f"%s = arith.mulf %x, %y {flags} : f32; %r = arith.addf %s, %z {flags} : f32"
    return pair(XYZ, "f32", before, "%r = math.fma %x, %y, %z : f32")


def reciprocal(flags):
    return pair(X, "f32", f"%r = arith.divf %x, %f3 {flags} : f32", "%r = arith.mulf %x, %f0_33333334 : f32")


def folded(flags):
    before = f"%s = arith.addf %x, %f0_1 {flags} : f32; %r = arith.addf %s, %f0_2 {flags} : f32"
    return pair(X, "f32", before, "%r = arith.addf %x, %f0_3 : f32")


def in_doubles(flags):
    return [text.replace("f32", "f64") for text in regrouped(flags)]


@pytest.mark.parametrize(
    ("rewrite", "flag"),
    [(regrouped, "reassoc"), (fused, "contract"), (reciprocal, "arcp"), (folded, "fast"), (in_doubles, "reassoc")],
)
def test_rounding_is_named_and_needs_a_flag(rewrite, flag):
    assert "rounding alone" in check(*rewrite("")).failure.message
    assert "rounding alone" in check(*rewrite("fastmath<nsz>")).failure.message
    report = check(*rewrite(f"fastmath<{flag}>"))
    assert report.passed and report.rounding


ZERO, EXTRACT = "%zero = arith.constant dense<0.0> : tensor<f32>", "%r = tensor.extract %sum[] : tensor<f32>"
WHOLE = f"{total('%t', V)}; {EXTRACT}"


def in_halves(first_size=32):
    halves = [("%high", 32, 32, "%zero", "%part"), ("%low", 0, first_size, "%part", "%sum")]
    return "; ".join(
        f"{name} = tensor.extract_slice %t[{start}] [{size}] [1] : {V} to tensor<{size}xf32>; "
        + total(name, f"tensor<{size}xf32>", into, result)
        for name, start, size, into, result in halves
    )


@pytest.mark.parametrize("element", ["f32", "f64", "f16", "bf16"])
def test_a_reduction_may_add_in_any_order_but_not_skip_a_term(element):
    def outcome(halves):
        texts = pair(f"%t: {V}", "f32", WHOLE, f"{halves}; {EXTRACT}", [ZERO])
        return check(*(text.replace("f32", element) for text in texts))

    report = outcome(in_halves())
    assert report.passed and report.rounding
    assert "rounding" not in outcome(in_halves(31)).failure.message


NOT_EXCUSED = {
    "a coarser type": pair(
        f"%t: {V}",
        "f32",
        WHOLE,
        f"{total('%t', V)}; %w = tensor.extract %sum[] : tensor<f32>; "
        "%n = arith.truncf %w : f32 to bf16; %r = arith.extf %n : bf16 to f32",
        [ZERO],
    ),
    "a flag on another op": [
        text.replace("%s = ", "%other = arith.addf %x, %y fastmath<fast> : f32\n%s = ") for text in regrouped("")
    ],
    "another op": pair(
        XY, "f32", "%r = arith.addf %x, %y fastmath<fast> : f32", "%r = arith.subf %x, %y fastmath<fast> : f32"
    ),
    "another constant": pair(
        X, "f32", "%r = arith.mulf %x, %f3 fastmath<fast> : f32", "%r = arith.mulf %x, %f3_001 fastmath<fast> : f32"
    ),
    "another function": pair(X, "f32", "%r = math.sin %x : f32", "%r = math.tanh %x : f32"),
}


@pytest.mark.parametrize("name", NOT_EXCUSED)
def test_leeway_excuses_nothing_else(name):
    assert check(*NOT_EXCUSED[name]).failure


METADATA = "%base, %r, %size, %stride = memref.extract_strided_metadata"
FOUR, SAME = "memref<4xf32>", "affine_map<(i) -> (i)>"
HELPER = "func.func private @g({}) -> f32 {{ return %x : f32 }}\n"
RIGHT = {
    "any NaN": pair("", "f32", "%r = arith.constant 0x7FC00000 : f32", "%r = arith.constant 0xFFC00001 : f32"),
    "nsz": pair(X, "f32", "%r = arith.addf %x, %f0 fastmath<nsz> : f32", SAME_X),
    "nnan and ninf": pair(
        X, "f32", "%r = arith.subf %x, %x fastmath<nnan,ninf> : f32", "%r = arith.constant 0.0 : f32"
    ),
    "either zero": pair(
        XY,
        "f32",
        "%r = arith.maxnumf %x, %y : f32",
        "%p = arith.cmpf ogt, %x, %y : f32; %q = math.isnan %y : f32; "
        "%o = arith.ori %p, %q : i1; %r = arith.select %o, %x, %y : f32",
    ),
    "nsw": pair(
        AB,
        "i1",
        "%n = arith.addi %a, %i1 overflow<nsw> : i32; %r = arith.cmpi sgt, %n, %a : i32",
        "%r = arith.constant true",
    ),
    "a function of math, folded a bit off": pair(
        "", "f32", "%r = math.exp %f1 : f32", "%r = arith.constant 2.718282 : f32"
    ),
    "a loop in closed form": pair("%n: index", "index", count("%c0", "%n"), "%r = arith.maxsi %n, %c0 : index"),
    "a branch between memrefs": pair(
        f"%p: i1, %a: {M}, %b: {M}",
        M,
        f"%r = scf.if %p -> {M} {{ scf.yield %a : {M} }} else {{ scf.yield %b : {M} }}",
        f"%r = arith.select %p, %a, %b : {M}",
    ),
    "a lowered affine map": pair(
        "%k: index",
        "index",
        "%r = affine.apply affine_map<(d) -> (d * 4 + 1)>(%k)",
        "%m = arith.muli %k, %c4 overflow<nsw> : index; %r = arith.addi %m, %c1 : index",
    ),
    "the offset of an empty view": pair(
        "%m: memref<0 x f32, strided<[1], offset: ?>>",
        "index",
        "%v = memref.cast %m : memref<0 x f32, strided<[1], offset: ?>> to memref<0 x f32, strided<[1], offset: 2>>; "
        f"{METADATA} %v : memref<0 x f32, strided<[1], offset: 2>> -> memref<f32>, index, index, index",
        f"{METADATA} %m : memref<0 x f32, strided<[1], offset: ?>> -> memref<f32>, index, index, index",
    ),
    "two outputs that may overlap": pair(
        f"%a: {FOUR}, %b: {FOUR}, {X}",
        "",
        f'linalg.generic {{indexing_maps = [{SAME}, {SAME}], iterator_types = ["parallel"]}} '
        f"outs(%a, %b : {FOUR}, {FOUR}) {{ ^bb0(%u: f32, %v: f32): linalg.yield %v, %x : f32, f32 }}",
        f"scf.for %k = %c0 to %c4 step %c1 {{ %v = memref.load %b[%k] : {FOUR}; "
        f"memref.store %v, %a[%k] : {FOUR}; memref.store %x, %b[%k] : {FOUR} }}",
    ),
    "a reduction that is the same on each trip": 2
    * [
        f(
            "%a: tensor<2xi8>, %o: tensor<1xi8>",
            "",
            "scf.for %k = %c0 to %c5 step %c1 {",
            "%y = linalg.conv_1d ins(%a, %a : tensor<2xi8>, tensor<2xi8>) outs(%o : tensor<1xi8>) -> tensor<1xi8> }",
        )
    ],
    "either buffer of a tensor": pair(
        f"%m: {M}",
        M,
        f"%t = bufferization.to_tensor %m restrict writable : {M} to {T}; "
        f"%r = bufferization.to_buffer %t read_only : {T} to {M}",
        f"%r = memref.cast %m : {M} to {M}",
    ),
    "a private signature": [
        HELPER.format(XY) + f(X, "f32", "%r = call @g(%x, %x) : (f32, f32) -> f32"),
        HELPER.format(X) + f(X, "f32", "%r = call @g(%x) : (f32) -> f32"),
    ],
    "arguments that promise not to overlap": [
        text.replace(f": {M},", f": {M} {{llvm.noalias}},") for text in WRONG["a shift between plain memrefs"][0]
    ],
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_rewrite_passes(name):
    report = check(*RIGHT[name])
    assert report.passed, report


def test_a_rewrite_that_never_ends_on_one_small_input_is_undecided():
    spin = """%w = scf.while (%k = %n) : (index) -> index {
        %p = arith.cmpi eq, %k, %c0 : index
        scf.condition(%p) %k : index
      } do { ^bb0(%k: index): scf.yield %k : index }"""
    same = "%r = arith.addi %n, %c0 : index"
    assert "too long" in check(f("%n: index", "index", same), f("%n: index", "index", spin, same)).undecided


def test_a_counterexample_has_plain_elements_if_those_will_do():
    first, last = (f"%r = tensor.extract %t[{at}] : {T}" for at in ("%c0", "%k"))
    far = [SIZE, "%k = arith.divui %n, %c12 : index"]
    assert "%t = [1, 2, 3," in str(check(*pair(f"%t: {T}", "f32", first, last, far)).failure)


def test_a_pass_states_what_was_tried():
    program = f(f"%t: {T}, %k: index", "f32", f"%r = tensor.extract %t[%k] : {T}")
    report = check(program, program)
    assert re.search(r"on \d+ inputs, with rank 1, sizes from 1 to 34 and indices from 0 to 33\.", str(report))
    assert "NaN" in report.remarks[0]


def test_a_pass_says_when_there_was_nothing_to_compare():
    blank = f("", V, f"%r = tensor.empty() : {V}")
    assert "no values were compared" in check(blank, blank).remarks[-1]


def test_a_program_with_no_meaning_says_why():
    t = "tensor<?x?xf32>"
    program = f(
        f"%a: tensor<2x2xf32>, %b: tensor<3x4xf32>, %c: {t}",
        t,
        f"%x = tensor.cast %a : tensor<2x2xf32> to {t}",
        f"%y = tensor.cast %b : tensor<3x4xf32> to {t}",
        f"%r = linalg.matmul ins(%x, %y : {t}, {t}) outs(%c : {t}) -> {t}",
    )
    report = check(program, program)
    assert report.undecided.startswith("no meaning: 2 columns against 3 rows")
    assert report.meaningless.location.line == 4


def test_a_check_on_given_arguments():
    before, after = map(parse, WRONG["an integer constant"][0])
    assert check_on(before, after, [1, 2]) is None
    assert "was 1, and is now 70001" in check_on(before, after, [1, 70001]).message
