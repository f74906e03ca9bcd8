"""Each exercise accepts right fixes however they are written, and refuses each tempting one for its own reason."""

import linecache
import subprocess
import sys
from dataclasses import replace

import pytest

from irkit.bugs import BUGS, EXERCISES
from irkit.dialects import memref, tensor
from irkit.dialects.layouts import select_dims
from irkit.ir import DYNAMIC, MemRefType, RankedTensorType, VerificationError, compatible, parse, parse_type
from irkit.judge.compare import check_passes
from irkit.judge.exercise import Exercise
from irkit.judge.laws import Failure, Law
from irkit.judge.pin import pin
from irkit.passes import APPLIED, declined
from irkit.passes.buffers import allocate_like

LESSONS = [bug for bug in BUGS.values() if bug.defaults]


def forgetting_cast(op):
    cast = op.source.producer(memref.CastOp)
    return cast if cast and cast.only_forgets else None


def retype_in_place(op, rewriter):
    if not (cast := forgetting_cast(op)):
        return declined("no cast")
    rewriter.set_operand(op, 0, cast.source)
    return rewriter.set_type(op.result, select_dims(cast.source.type, op.permutation))


def permute_only_sizes(op, rewriter):
    if not (cast := forgetting_cast(op)):
        return declined("no cast")
    type = cast.source.type.with_shape(cast.source.type.shape[dim] for dim in op.permutation)
    moved = rewriter.insert(memref.TransposeOp(cast.source, op.permutation, type))
    return rewriter.replace(op, memref.CastOp(moved.result, op.result.type))


def move_the_cast(op, rewriter):
    if not (cast := forgetting_cast(op)):
        return declined("no cast")
    moved = rewriter.insert(memref.TransposeOp(cast.source, op.permutation))
    return rewriter.replace(op, rewriter.cast(moved.result, op.result.type))


def never_fire(op, rewriter):
    return declined("no")


def is_from_unranked(operand):
    cast = operand.producer(tensor.CastOp)
    return cast and not isinstance(cast.source.type, RankedTensorType)


def skip_the_operand(op):
    known = [(operand, loops) for operand, loops in zip(op.operands, op.loops, strict=True) if loops]
    pairs = [pair for v, loops in known if not is_from_unranked(v) for pair in zip(loops, v.type.shape, strict=True)]
    return {loop: size for loop, size in pairs if size is not DYNAMIC}


def give_up(op):
    return {} if any(map(is_from_unranked, op.operands)) else BUGS["unranked-source"].faulty(op)


def catch_the_exception(op):
    try:
        return BUGS["unranked-source"].faulty(op)
    except AssertionError:
        return {}


def strides(skip):
    return lambda a, b: all(
        skip(a.shape[d], b.shape[d]) or compatible(a.strides[d], b.strides[d]) for d in range(a.rank)
    )


def either_way(a, b):
    return BUGS["unit-stride"].faulty(a, b) or BUGS["unit-stride"].faulty(b, a)


def replace_if(test):
    return lambda empty, to, rewriter: rewriter.cast(to, empty.type) if test(empty.type, to.type) else None


def unpack_unless(keep):
    def unpack(value):
        cast = value.producer(memref.CastOp)
        return value if cast is None or keep(cast.source.type, value.type) else cast.source

    return unpack


def rank(type):
    return type.rank if isinstance(type, MemRefType) else -1


def asserts_shape(a, b):
    return rank(a) < rank(b) or (
        rank(b) > 0 and any(x is DYNAMIC is not y for x, y in zip(a.shape, b.shape, strict=True))
    )


RIGHT = [
    ("transpose-cast", never_fire),
    ("transpose-cast", move_the_cast),
    ("transpose-cast-stretch", move_the_cast),
    ("unranked-source", skip_the_operand),
    ("unit-stride", strides(lambda a, b: 1 in (a, b))),
    ("element-type", replace_if(tensor.are_cast_compatible)),
    ("ranked-return", unpack_unless(lambda a, b: rank(a) < rank(b))),
    ("ranked-return", unpack_unless(asserts_shape)),
    ("ranked-return-stretch", unpack_unless(asserts_shape)),
]
JOB = Law.DOES_ITS_JOB
TEMPTING = [
    ("transpose-cast", retype_in_place, Law.VERIFIES, "doesn't match function result type"),
    ("transpose-cast", permute_only_sizes, Law.VERIFIES, "canonical transposed input type"),
    ("transpose-cast-stretch", never_fire, JOB, "still sees"),
    ("unranked-source", give_up, JOB, "shows that size"),
    ("unranked-source", catch_the_exception, JOB, "shows that size"),
    ("unranked-source", lambda op: {0: 2, 1: 4, 2: 3}, Law.SAME, "undefined behaviour"),
    ("unit-stride", strides(lambda a, b: False), JOB, "memref<1xf32, strided<[1]>> and memref<1xf32, strided<[2]>>"),
    (
        "unit-stride",
        strides(lambda a, b: a == b == 1),
        JOB,
        "memref<1xf32, strided<[1]>> and memref<?xf32, strided<[2]>>",
    ),
    ("unit-stride", either_way, JOB, "memref<1x?xf32, strided<[4, 1]>> and memref<?x1xf32, strided<[8, 2]>>"),
    ("unit-stride", lambda a, b: True, JOB, "No view has both types"),
    ("element-type", replace_if(lambda a, b: a == b), JOB, "%scratch is still used"),
    (
        "element-type",
        replace_if(lambda a, b: a.element_type.width == b.element_type.width),
        Law.VERIFIES,
        "cast incompatible",
    ),
    ("element-type", lambda empty, to, rewriter: to, Law.VERIFIES, "'linalg.fill' op"),
    ("element-type", replace_if(lambda a, b: False), JOB, "is still used"),
    ("ranked-return", lambda value: value, JOB, "callers would know its layout"),
    ("ranked-return", unpack_unless(lambda a, b: -1 in (rank(a), rank(b))), JOB, "callers would know its rank"),
    ("ranked-return-stretch", BUGS["ranked-return"].seam, Law.FORGETS_NOTHING, "a static size"),
    (
        "call-drops-offset",
        lambda v, type, rewriter: rewriter.cast(allocate_like(v, rewriter), type),
        JOB,
        "a cast would do",
    ),
    ("encoding-loop", never_fire, JOB, "declined"),
    ("cast-chain", never_fire, JOB, "Two casts are left"),
    ("wrong-unit-dim", lambda op, slice: op.part_type, Law.VERIFIES, "size mismatch"),
]


@pytest.mark.parametrize(("name", "answer"), [*((name, e.solution) for name, e in EXERCISES.items()), *RIGHT])
def test_a_right_fix_passes(name, answer):
    verdict = EXERCISES[name].judge(answer)
    assert verdict.passed, verdict
    assert f"passed all {verdict.tried} cases" in repr(verdict)


@pytest.mark.parametrize(("name", "answer", "law", "said"), TEMPTING)
def test_a_tempting_fix_is_refused(name, answer, law, said):
    failure = EXERCISES[name].judge(answer).failure
    assert failure.law is law
    assert said in failure.message


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_the_faulty_rule_fails_on_a_program_that_can_be_loaded(bug):
    verdict = bug.exercise.judge(bug.faulty)
    failure = verdict.failure
    assert failure.law is bug.law
    assert failure.program == bug.program(**failure.settings) if bug.defaults else failure.settings is None
    assert not check_passes(failure.program, failure.flags, verdict.rules).passed


def cell(body):
    """A rule whose body starts on line 2 of a notebook cell."""
    source, name = "def rule(op, rewriter):\n" + "".join(f"    {line}\n" for line in body), "<cell>"
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    namespace = {"declined": declined, "APPLIED": APPLIED}
    exec(compile(source, name, "exec"), namespace)
    return namespace["rule"]


@pytest.mark.parametrize(
    ("body", "said", "line"),
    [
        (["x = 1", "op.nothing", "x = 2"], "raised AttributeError", 3),
        (["raise SystemExit"], "raised SystemExit", 2),
        (["return rule(op, rewriter)"], "RecursionError", 2),
        (["return rewriter.erase(op)"], "its result is used", 2),
        (["x = 1", "return 'yes'"], "returned 'yes'", 3),
        (["x = 1"], "returned None", 2),
        (["x = 1", "while True:", "    x += 1"], "still running", 3),
        (["while True: pass"], "still running", 2),
        (["while True:", "    try:", "        for x in 'ab': pass", "    except: pass"], "still running", 2),
        (["x = 1", "return APPLIED"], "never ends", 3),
        (["rewriter.set_operand(op, 0, op.source)", "return declined('')"], "changed the IR and then declined", 3),
        (["op.operands[0] = op.result", "x = 1", "return APPLIED"], "damaged the IR", 2),
        (["op.next = op", "return APPLIED"], "damaged the IR", 2),
        (["x = 1", "return rewriter.replace(op, op.with_operands(op.operands).result)"], "not defined by any op", 3),
    ],
)
def test_a_rule_that_misbehaves_is_shown_its_own_line(body, said, line):
    tracer, verdict = sys.gettrace(), EXERCISES["transpose-cast"].judge(cell(body))
    assert said in verdict.failure.message
    assert verdict.failure.line == f"line {line}: {body[line - 2]}"
    assert sys.gettrace() is tracer
    assert check_passes(verdict.failure.program, verdict.failure.flags, verdict.rules).failure


def test_an_interrupt_passes_through_and_breaks_nothing():
    exercise, tracer = EXERCISES["transpose-cast"], sys.gettrace()
    with pytest.raises(KeyboardInterrupt):
        exercise.judge(cell(["raise KeyboardInterrupt"]))
    assert sys.gettrace() is tracer
    assert exercise.judge(never_fire).passed


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize(
    "answer", [None, print, lambda: 1, lambda *_: "x", lambda first, *_: first, lambda *_: {0: -1}]
)
def test_nonsense_gets_a_verdict(name, answer):
    assert EXERCISES[name].judge(answer).failure.message


def test_an_exercise_on_a_plain_function():
    def check(answer, n):
        return None if answer(n) - n == n else Failure(None, f"wrong at {n}")

    double = Exercise("double", lambda n: 2 * n, (), "", "0 to 4", lambda: range(5), check)
    assert repr(double.judge(lambda n: n + n)) == "double: passed all 5 cases: 0 to 4"
    assert double.judge(lambda n: n * n).failure.message == "wrong at 1"
    assert "returned None" in double.judge(lambda n: None).failure.message
    assert double.judge(abs).rules is None
    with pytest.raises(ZeroDivisionError):
        replace(double, check=lambda answer, n: 1 / n).judge(abs)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("transpose-cast", "cast", parse_type("memref<5x5xf32>")),
        ("transpose-cast", "permutation", (0, 0)),
        ("transpose-cast", "permutation", (0,)),
        ("unranked-source", "lhs", parse_type("tensor<2xf32>")),
        ("unit-stride", "b", parse_type("memref<4xi32>")),
        ("element-type", "offset", 7),
        ("ranked-return", "source", parse_type("tensor<5xf32>")),
    ],
)
def test_illegal_settings_are_left_for_the_verifier(name, setting, value):
    with pytest.raises(VerificationError):
        parse(BUGS[name].program(**BUGS[name].defaults | {setting: value}))


def test_the_bugs_load_no_numpy():
    code = "import sys, irkit.bugs; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("bug", LESSONS, ids=lambda bug: bug.name)
def test_our_regression_test_pins_the_bug(bug):
    pinned = pin(bug, bug.test_solution)
    assert pinned.passed, pinned
    assert pinned.with_fix.passed and not pinned.with_bug.passed


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("// RUN:", "//", "exactly one line"),
        ("| filecheck %s", "| filecheck %s; touch x", "must have the form"),
        ("irkit-opt %s", "irkit-opt %s --bug=ranked-return", "Leave `--bug` out"),
        ("irkit-opt %s", "irkit-opt %s -o x", "can only be passes"),
        ("irkit-opt %s", "irkit-opt %s '", "not closed"),
        ("// CHECK", "// ", "checks nothing"),
        ("return", "retrun", "mend the program"),
        ("-> memref<2x3xf32", "-> memref<*xf32", "passes with the bug and fails with the fix"),
        ("-> memref<2x3xf32", "-> nothing", "fails with the fix too"),
        ("-> memref<2x3xf32", "-> memref", "no CHECK line looks at the difference"),
        ("tensor<*xf32>", "tensor<2x3xf32>", "does not set the bug off"),
        ("-> memref<2x3xf32", "{{(}}", "CHECK line"),
        ("-> memref<2x3xf32", "[[UNSET]]", "CHECK line"),
    ],
)
def test_a_test_that_does_not_pin_the_bug_is_explained(old, new, said):
    bug = BUGS["ranked-return"]
    pinned = pin(bug, bug.test_solution.replace(old, new))
    assert not pinned.passed
    assert said in pinned.message
