"""Every op is read and printed in both forms, and its verifier refuses what would have no meaning."""

import re
from random import Random

import pytest
from ir_cases import PIPELINES, function, pieces
from ir_ops import ONLY_ON_MAIN, PROGRAMS

from irkit import Diagnostic, parse, print_ir, run_passes
from irkit.ir import ParseError, VerificationError, parse_unverified
from irkit.ir.core import OPS
from irkit.passes import PassError

ARGUMENTS = (
    "%x: f32, %i: i32, %n: index, %c: i1, %t: tensor<2x3xf32>, %v: tensor<3xf32>, %d: tensor<?xf32>, "
    "%m: memref<2x3xf32, strided<[4, 1]>>"
)
T, V, D, M = "tensor<2x3xf32>", "tensor<3xf32>", "tensor<?xf32>", "memref<2x3xf32, strided<[4, 1]>>"


def generic(maps, kinds='"parallel"', body="^bb0(%a: f32, %b: f32): linalg.yield %a : f32"):
    traits = f"indexing_maps = [{', '.join(f'affine_map<{map}>' for map in maps)}], iterator_types = [{kinds}]"
    return f"%r = linalg.generic {{{traits}}} ins(%v : {V}) outs(%v : {V}) {{ {body} }} -> {V}"


SAME = "(i) -> (i)"
REFUSED = {
    "%r = arith.addf %i, %i : i32": "operand #0 must be float",
    "%r = arith.negf %x : vector<2xf32>": "on vectors only in generic form",
    "%r = arith.addi %i : i32": "got 1 operands and 2 types",
    "%r = arith.addi %i, %i overflow<wraps> : i32": "unknown flag in overflow",
    "%r = arith.cmpi lt, %i, %i : i32": "'lt' is not a predicate",
    "%r = arith.extsi %i : i32 to i8": "cannot convert 'i32' to 'i8'",
    "%r = arith.index_cast %i : i32 to i64": "cannot convert",
    f"%r = arith.fptosi %v : {V} to tensor<4xi32>": "differ in shape",
    f'%r = "arith.addf"(%v, %d) : ({V}, {D}) -> {V}': "do not go together",
    f"%r = arith.constant dense<[1.0, 2.0]> : {V}": r"has the shape \[2\]",
    "%r = arith.constant dense<[[1], [2, 3]]> : tensor<2x2xi8>": "rows of this constant differ",
    "%r = arith.constant dense<256> : tensor<2xi8>": "out of range",
    f"%r = arith.constant dense<1.0> : {D}": "static shape",
    f'%r = arith.constant dense<"0x00"> : {V}': "has 1 bytes",
    f"%r = arith.constant sparse<[[3]], [1.0]> : {V}": "index that is not inside",
    f"%r = tensor.collapse_shape %t [[0, 1]] : {T} into tensor<5xf32>": "into 'tensor<6xf32>'",
    f"%r = tensor.collapse_shape %t [[1, 0]] : {T} into tensor<6xf32>": "in order",
    f"%r = tensor.collapse_shape %t [] : {T} into tensor<f32>": "all 1",
    f"%r = tensor.expand_shape %d [[0, 1]] output_shape [%n, 3] : {D} into tensor<?x2xf32>": "does not give",
    f"%r = memref.collapse_shape %m [[0, 1]] : {M} into memref<6xf32, strided<[1]>>": "gaps between them",
    f"%r = memref.reinterpret_cast %m to offset: [0], sizes: [6], strides: [2] : {M} to memref<6xf32>": "strides",
    f"%r:2 = memref.extract_strided_metadata %m : {M} -> memref<f32>, index": "and the results",
    "%r = memref.get_global @missing : memref<f32>": "does not reference a valid global",
    f"%r = tensor.concat dim(0) %v, %v : ({V}, {V}) -> {V}": r"size 3 of dimension 0 from the sizes \[3, 3\]",
    f"%r = tensor.concat dim(1) %v : ({V}) -> {V}": "which have a dimension 1",
    f"%r = tensor.from_elements %x : {V}": "cannot fill",
    f"%r = tensor.insert %x into %t[%n] : {T}": "needs 2 indices",
    f"%r = tensor.pad %v low[1] high[0] {{ ^bb0(%j: index): tensor.yield %x : f32 }} : {V} to {V}": "tensor<4xf32>",
    f"%r = tensor.pad %v low[0] high[0] {{ ^bb0(%j: index): tensor.yield %i : i32 }} : {V} to {V}": "hands over",
    f"%r = bufferization.to_buffer %v : {V} to memref<4xf32>": "one shape and element type",
    generic([SAME]): "an indexing map for each",
    generic([SAME, SAME], '"parallel", "parallel"'): "needs 1 iterator_types",
    generic(["(i) -> (i + 1)", SAME]): "indices 1 to 3",
    generic(["(i, j) -> (i)"] * 2, '"parallel", "parallel"'): "length of the loop d1",
    generic([SAME, SAME], body="^bb0(%a: f32): linalg.yield %a : f32"): r"passes \(f32, f32\)",
    generic([SAME, SAME], body="^bb0(%a: f32, %b: f32): scf.yield %a : f32"): "ends in 'linalg.yield'",
    generic([SAME, SAME], body="^bb0(%a: f32, %b: f32): %j = linalg.index 1 : index linalg.yield %a : f32"): "loop 1",
    f"%r = linalg.transpose ins(%t : {T}) outs(%t : {T}) permutation = [0, 0]": "different and below 2",
    f"%r = linalg.map {{ math.exp }} ins(%d : {D}) outs(%v : {V})": r"to be \?, but found 3",
    f"%r = linalg.add ins(%v : {V}) outs(%v : {V}) -> {V}": "cannot compute",
    f"%r = linalg.conv_1d ins(%v, %v : {V}, {V}) outs(%v : {V}) -> {V}": "indices 0 to 4",
    "%r = affine.apply affine_map<(i) -> (i, i)>(%n)": "one number from the 2 results",
    "%r = affine.apply affine_map<(i) -> (i * i)>(%n)": "non-affine",
    generic(["(i) -> (i mod (2 - 2))", SAME]): "divides by 0",
    "%r = affine.min affine_map<(i)[s] -> (i)>(%n)": "its map takes 2",
    "%r = scf.for %k = %n to %n step %n iter_args(%a = %x) -> f32 { }": r"hands over \(\), but 'scf.for' needs \(f32\)",
    "scf.for %k = %x to %x step %x : f32 { }": "one integer type",
    "%r = scf.if %c -> f32 { scf.yield %x : f32 }": "else block",
    "scf.if %c { %y = arith.negf %x : f32 } %z = arith.negf %y : f32": "undeclared SSA value",
    "%r = scf.if %c -> f32 { scf.yield %r : f32 } else { scf.yield %x : f32 }": "does not dominate",
    "scf.while : () -> () { scf.yield } do { scf.yield }": "ends in 'scf.condition'",
    "scf.forall (%p, %q) in (4) { }": "as many lower bounds",
    f"tensor.parallel_insert_slice %v into %v[0] [3] [1] : {V} into {V}": "must be inside",
    "scf.yield": "cannot end a block of 'func.func'",
}


@pytest.mark.parametrize(("line", "cause"), REFUSED.items())
def test_an_op_with_no_meaning_is_refused_at_its_line(line, cause):
    with pytest.raises(Diagnostic, match=cause) as error:
        parse(function(ARGUMENTS, line))
    assert error.value.location.line == 2


def test_every_op_has_a_use_in_the_tests():
    texts = PROGRAMS + [text for name in ("canonicalize", "bufferize") for text in pieces(name)]
    printed = "".join(print_ir(parse(text.partition("// becomes")[0]), generic=True) for text in texts)
    assert {name for name in OPS if f'"{name}"' not in printed} == ONLY_ON_MAIN


def test_both_forms_read_back_as_the_same_program():
    for text in PROGRAMS:
        module = parse(text)
        for form in ({}, {"generic": True}, {"keep_names": True}):
            assert print_ir(parse(print_ir(module, **form))) == print_ir(module) == print_ir(module.clone())


def test_the_spellings_of_llvm_main_are_read():
    lines = [
        "%a = memref.alloca() alignment = 64 : memref<f32>",
        "memref.store %x, %a[] alignment(4) nontemporal(true) : memref<f32>",
        "%w = arith.extui %i nneg : i32 to i64",
        f"%e = linalg.elementwise <exp> ins(%v : {V}) outs(%v : {V}) -> {V}",
    ]
    printed = print_ir(parse(function(ARGUMENTS, *lines)))
    for part in (
        "{alignment = 64 : i64}",
        "{alignment = 4 : i64, nontemporal = true}",
        "nneg",
        "elementwise_kind<exp>",
    ):
        assert part in printed


def test_a_long_constant_prints_in_hex_and_keeps_its_elements():
    text = print_ir(parse(f"%c = arith.constant dense<{list(range(-60, 60))}> : tensor<120xi16>"))
    assert 'dense<"0xC4FFC5FF' in text
    assert parse(text).body.first.attributes["value"].bits == tuple(n % 2**16 for n in range(-60, 60))


@pytest.mark.parametrize("flags", PIPELINES, ids=str)
def test_a_pass_handles_an_op_or_declines_it_by_name(flags):
    for text in pieces("ops"):
        try:
            run_passes(text, flags)  # It verifies what it leaves.
        except PassError as error:
            assert re.search(r"'\w+\.\w+'", error.message)[0].strip("'") in text and error.location


TEXTS = [*pieces("ops"), *(text for text in PROGRAMS if "conv_1d_nwc_wcf" in text or "linalg.add" in text)]


def mistype(text, rng):
    """The text with a token or two dropped, doubled or changed."""
    tokens = re.findall(r"\s+|[%#@^]?[\w.]+|.", text)
    for _ in range(rng.randint(1, 2)):
        at, other = rng.randrange(len(tokens)), rng.choice(tokens)
        alike = rng.choice([token for token in tokens if token[0] == tokens[at][0]])
        tokens[at] = rng.choice([" ", other, alike, alike, tokens[at] + other, "-1", "0", "[]"])
    return "".join(tokens)


ODD_ATTRIBUTES = parse(
    """"x.y"() {all = [0, -1, 99, true, 1.0, "s", @s, [], [0], [[0], ["x"]], {a}, unit, i1, memref<2xi8>, 1 : i32,
    array<i64>, array<i64: 1>, array<i64: -9223372036854775808, 0>, array<i32: 1, 1>, array<i32: 3, -1>,
    affine_map<() -> ()>, [affine_map<(i) -> (i floordiv -2)>, affine_map<(i) -> (i)>], dense<0> : tensor<1xi64>]}
    : () -> ()""",
    allow_unregistered=True,
).body.first.attributes["all"]


def misbuild(text, rng):
    """Generic form in which one op has a part missing, doubled, or of another kind."""
    disguised = re.sub(r'"(?!func|builtin)(\w+\.[\w.]+"\()', r'"x\1', print_ir(parse(text), generic=True))
    module = parse_unverified(disguised, allow_unregistered=True)
    ops = [op for op in module.walk() if op.name.startswith("x")]
    op, other = rng.choice(ops), rng.choice(ops)
    blocks = [block for region in op.regions for block in region.blocks]
    lists = [op.operands, op.results, *(block.arguments for block in blocks), *(r.blocks for r in op.regions)]
    if op.properties and rng.random() < 0.5:
        op.properties = op.properties | {rng.choice(list(op.properties)): rng.choice([*ODD_ATTRIBUTES, None, None])}
        op.properties = {name: value for name, value in op.properties.items() if value is not None}
    elif (parts := rng.choice(lists)) and rng.random() < 0.5:
        parts[:] = rng.choice([[], parts[1:], parts[:-1], parts[::-1]])
    elif op.results and other.results:
        op.result.type = other.result.type
    else:
        op.name, op.operands = rng.choice([(other.name, op.operands), (op.name, op.operands + op.operands[:1])])
    return print_ir(module).replace('"x', '"')


@pytest.mark.parametrize(("damage", "rounds"), [(mistype, 1500), (misbuild, 500)])
def test_a_damaged_program_gets_an_answer_or_a_located_message(damage, rounds):
    rng, verdicts = Random(0), set()
    for _ in range(rounds):
        try:
            module = parse(damage(rng.choice(TEXTS), rng), allow_unregistered=rng.random() < 0.5)
        except Diagnostic as error:
            assert error.location
            verdicts.add(type(error))
            continue
        for generic_form in (False, True):
            parse(print_ir(module, generic=generic_form), allow_unregistered=True)
        verdicts.add("read")
    assert verdicts == {ParseError, VerificationError, "read"}
