"""Lesson 14's fault: a copy of a fill becomes a fill, although the copy converts. irkit's own passes leave it alone."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function, function_of_several
from irkit.dialects.linalg import CopyOp, FillOp, can_convert
from irkit.ir import ModuleOp, Rules, Type, bf16, f16, f32, f64, i1, i8, i32, i64, index
from irkit.judge.exercise import rule_exercise
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
from irkit.judge.pin import NearMiss
from irkit.passes import Outcome, Rewriter, declined, linalg_folds


def fold_fill_with_copy(op: CopyOp, rewriter: Rewriter) -> Outcome:
    """copy(fill(value), outs) becomes fill(value, outs)."""
    fill = op.source.producer(FillOp)
    if fill is None:
        return declined("the source is not a fill")
    return rewriter.replace(op, FillOp(fill.value, op.outs))


def fold_unless_it_converts(op: CopyOp, rewriter: Rewriter) -> Outcome:
    """copy(fill(value), outs) becomes fill(value, outs), when the copy does not convert."""
    fill = op.source.producer(FillOp)
    if fill is None:
        return declined("the source is not a fill")
    if fill.value.type != op.outs.type.element_type:
        return declined("the copy converts its elements")
    return rewriter.replace(op, FillOp(fill.value, op.outs))


def _fill(result: str, value: str, element: Type, outs: str, type: str) -> str:
    return f"{result} = linalg.fill ins({value} : {element}) outs({outs} : {type}) -> {type}"


def _copy(result: str, source: str, source_type: str, outs: str, type: str, unsigned: bool = False) -> str:
    cast = " {cast = #linalg.type_fn<cast_unsigned>}" if unsigned else ""
    return f"{result} = linalg.copy{cast} ins({source} : {source_type}) outs({outs} : {type}) -> {type}"


def program(
    source: Type, target: Type, before: str = "tensor<4x{}>", after: str = "tensor<4x{}>", unsigned: bool = False
) -> str:
    """`before` and `after` are the types on each side of the copy, with a gap for the element type."""
    a, b = before.format(source), after.format(target)
    ops = [_fill("%filled", "%x", source, "%a", a), _copy("%copied", "%filled", a, "%b", b, unsigned)]
    return function("paint", {"%x": source, "%a": a, "%b": b}, ops, "%copied", b)


def _in_company(target: Type) -> Iterator[str]:
    """No fill, a fill as the destination, two fills, a fill with another user, and two copies in a row."""
    a, b = "tensor<2xi32>", f"tensor<2x{target}>"
    arguments: dict[str, Type | str] = {"%x": i32, "%y": target, "%a": a, "%b": b}
    fill, other = _fill("%filled", "%x", i32, "%a", a), _fill("%other", "%y", target, "%b", b)
    copy = _copy("%copied", "%filled", a, "%b", b)
    for ops, more in (
        ([_copy("%copied", "%a", a, "%b", b)], []),
        ([other, _copy("%copied", "%a", a, "%other", b)], []),
        ([fill, other, _copy("%copied", "%filled", a, "%other", b)], []),
        ([fill, copy], [("%filled", a)]),
        ([fill, copy, _copy("%back", "%copied", b, "%a", a)], [("%back", a)]),
    ):
        yield function_of_several("paint", arguments, ops, [("%copied", b), *more])


def _top_bit_set(target: Type, unsigned: bool) -> str:
    """Only such a value tells a signed conversion from an unsigned one."""
    a, b = "tensor<2xi8>", f"tensor<2x{target}>"
    fill, copy = _fill("%filled", "%x", i8, "%a", a), _copy("%copied", "%filled", a, "%b", b, unsigned)
    return function("paint", {"%a": a, "%b": b}, ["%x = arith.constant -56 : i8", fill, copy], "%copied", b)


SHAPES = [
    *((shape, shape) for shape in ("tensor<{}>", "tensor<0x{}>", "tensor<?x{}>", "tensor<2x1x3x{}>")),
    *product(("tensor<2x?x{}>", "tensor<?x3x{}>"), repeat=2),
    ("tensor<4x{}>", 'tensor<4x{}, "packed">'),
    ('tensor<4x{}, "packed">', "tensor<4x{}>"),
]


def programs() -> Iterator[str]:
    for source, target in product((i8, i32, f32, i1, i64, f16, bf16, f64, index), repeat=2):
        if can_convert(source, target):
            yield program(source, target)
    yield from (program(source, target, unsigned=True) for source, target in product((i8, i32, f32), repeat=2))
    yield from (_top_bit_set(target, unsigned) for target in (i32, f32) for unsigned in (False, True))
    yield from (program(i8, target, before, after) for before, after in SHAPES for target in (i8, i32))
    for target in (i32, i8):
        yield from _in_company(target)
        a, b = "memref<2xi32>", f"memref<2x{target}>"
        ops = [f"linalg.fill ins(%x : i32) outs(%a : {a})", f"linalg.copy ins(%a : {a}) outs(%b : {b})"]
        yield function_of_several("paint", {"%x": i32, "%a": a, "%b": b}, ops, [])


def copy_left(before: ModuleOp, after: ModuleOp) -> str | None:
    for op in after.walk():
        fill = op.source.producer(FillOp) if isinstance(op, CopyOp) else None
        if fill and fill.value.type == op.result.type.element_type:
            return f"This copy converts nothing: both sides hold {fill.value.type}. It could have become a fill."
    return None


WHO_MADE_IT = Question(
    "The message is about a `linalg.fill`, but it points at a `linalg.copy`. Which fill does it mean?",
    (
        Option(
            "`%plain`: the user wrote it wrongly",
            "`%plain` puts an `i8` into a tensor of `i8`. And the input is verified before any pass runs.",
        ),
        Option(
            "`%plain`, after a pass has changed its type",
            "An op keeps its place in the file when it is changed, so the message would point at `%plain`.",
        ),
        Option(
            "A new one, which a pass built in place of the copy",
            "A new op takes its location from the op that it replaces. So the line is a clue to what was rewritten, "
            "and the name is a clue to what it became.",
            is_right=True,
        ),
    ),
)
FLAGS = ["--canonicalize"]
SEAM = linalg_folds.fold_fill_with_copy

BUG = Bug(
    name="fill-copy",
    seam=SEAM,
    faulty=fold_fill_with_copy,
    fixed=Rules({SEAM: fold_unless_it_converts}),
    flags=FLAGS,
    law=Law.VERIFIES,
    link=None,
    program=program,
    defaults={"source": i8, "target": i32},
    question=WHO_MADE_IT,
    exercise=rule_exercise(
        "fill-copy",
        seam=SEAM,
        solution=fold_unless_it_converts,
        flags=FLAGS,
        programs=programs,
        job=copy_left,
        task="Keep the five laws, and turn every copy of a fill into a fill if the copy does not convert its elements.",
        bounds="copies among nine element types, signed and unsigned; ranks 0 to 3, with sizes known on one side "
        "alone; encodings; buffers; fills with other users; two copies in a row",
        hints=(
            "A copy does two things: it moves elements, and it may convert them. Which of those can a fill do?",
            "The two tensor types may differ in a `?` or an encoding, and the rule is still right. Only the elements "
            "matter.",
            "Decline if `fill.value.type` differs from `op.outs.type.element_type`.",
        ),
        explanation="A fill writes its value as it is, so it can stand in only for a copy that converts nothing. A "
        "bolder fix converts the value first, with one `arith` op. That must be the op that the copy would have used, "
        "signed or unsigned, and the judge takes it if it is.",
    ),
    near_misses=(
        NearMiss(
            Rules({SEAM: SEAM}),
            "it would also pass if the pattern were deleted. In a function whose copy converts nothing, check that "
            "the copy is gone. A CHECK-NOT looks only as far as the next match, and that copy comes after the fill.",
        ),
        NearMiss(
            Rules({SEAM: fold_fill_with_copy}),
            "only the verifier notices, and MLIR 19's would not. Check that the copy which converts is still there.",
        ),
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @converts",
            "CHECK: linalg.copy",
            "CHECK-LABEL: func.func @same",
            "CHECK-NOT: linalg.copy",
            "CHECK: return",
        ],
        program(i8, i32).replace("@paint", "@converts") + program(i32, i32).replace("@paint", "@same"),
    ),
)
EXERCISE = BUG.exercise
