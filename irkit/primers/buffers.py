"""For `07_bufferization`. A test holds the right answers against the in-place analysis."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

from irkit.bugs.writing import function_of_several
from irkit.dialects.linalg import FillOp
from irkit.ir import Operation, Value, parse
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import BOOLEAN
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure

T = "tensor<4xf32>"

LATE_READ = Question(
    "Suppose that `%new` simply took over the buffer of `%old`. What would `%seen` be?",
    (
        Option(
            "`%x`, which is wrong",
            "The fill would wipe out something that is still needed. So here `%new` must have a buffer of its own.",
            is_right=True,
        ),
        Option(
            "`%x`, and that is right: the fill changes its `outs`",
            "It would be `%x`, and that would be a wrong answer. On tensors `outs` is never changed, so the program "
            "asks for the element that `%old` came with.",
        ),
        Option(
            "The old element, since a tensor never changes",
            "That is what the program means. But a buffer does change, and this one has just been filled.",
        ),
    ),
    f"""\
func.func @f(%old: {T}, %x: f32, %i: index) -> ({T}, f32) {{
  %new = linalg.fill ins(%x : f32) outs(%old : {T}) -> {T}
  %seen = tensor.extract %old[%i] : {T}
  return %new, %seen : {T}, f32
}}""",
)


def comes_after(op: Operation, other: Operation) -> bool:
    """Does `op` run later than `other`, in the same block?"""
    ops = list(other.block or ())
    return ops.index(op) > ops.index(other)


def must_copy(op: Operation) -> bool:
    """Would writing into the buffer of this op's `outs` spoil a later read?"""
    outs = op.operands[-1]
    return any(comes_after(user, op) and user.name != "tensor.dim" for user in outs.users)


def must_copy_with_views(op: Operation) -> bool:
    """The same, when casts and slices share the buffer too. `outs` must not be such a view itself."""

    def is_read_later(value: Value) -> bool:
        for user in value.users:
            if user.name in ("tensor.cast", "tensor.extract_slice"):
                if is_read_later(user.result):
                    return True
            elif comes_after(user, op) and user.name != "tensor.dim":
                return True
        return False

    return is_read_later(op.operands[-1])


class Step(NamedTuple):
    """One op of a program, and the tensor that it is given: 0 is `%old`, and n is the result of the n-th view."""

    kind: str
    on: int = 0


class Program(NamedTuple):
    text: str
    spoiled: str | None  # The first read after the fill, in words.


SPARE = "tensor<?xf32>"
LENGTHS = {T: "4", SPARE: "%i", "tensor<2xf32>": "2"}
# For each kind of step: its text, given the tensor `v` of type `t`, and the type of a result that is returned.
VIEWS = {
    "cast": ("tensor.cast {v} : {t} to tensor<?xf32>", "tensor<?xf32>"),
    "slice": ("tensor.extract_slice {v}[0] [2] [1] : {t} to tensor<2xf32>", "tensor<2xf32>"),
}
READS = {
    "read": ("tensor.extract {v}[%i] : {t}", "f32"),
    "copy": ("linalg.copy ins({v} : {t}) outs(%spare : tensor<?xf32>) -> tensor<?xf32>", SPARE),
    "insert": ("tensor.insert_slice {v} into %spare[0] [{n}] [1] : {t} into tensor<?xf32>", SPARE),
    "update": ("tensor.insert_slice %spare into {v}[1] [%i] [1] : tensor<?xf32> into {t}", None),
    "set": ("tensor.insert %x into {v}[%i] : {t}", None),
    "each": (
        "linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],\n"
        '      iterator_types = ["parallel"]}} ins({v} : {t}) outs(%spare : tensor<?xf32>) {{\n'
        "  ^bb0(%element: f32, %unused: f32):\n    linalg.yield %element : f32\n  }} -> tensor<?xf32>",
        SPARE,
    ),
    "put": ("bufferization.materialize_in_destination {v} in %spare : ({t}, tensor<?xf32>) -> tensor<?xf32>", SPARE),
    "call": ("call @norm({v}, {v}) : ({t}, {t}) -> f32", "f32"),
    # Anybody can add ops to MLIR, so no list of readers is ever whole.
    **{
        name: (f'"acme.{name}"({{v}}) : ({{t}}) -> index', "index")
        for name in ("checksum", "argmax", "dim_sum", "recast")
    },
}
HARMLESS = {
    "size": ("tensor.dim {v}, %i : {t}", "index"),
    "other": ("tensor.extract %spare[%i] : tensor<?xf32>", "f32"),
    "echo": ("arith.addf %x, %x : f32", "f32"),
}


def _program(steps: Sequence[Step], fill_at: int) -> Program:
    """The steps in order, with the fill before number `fill_at`. A "return" must come last."""
    tensors, ops, returned, late, callee = [("%old", T)], [], [("%new", T)], [], ""
    for number, (kind, on) in enumerate(steps):
        (value, type), name = tensors[on], f"%{kind}{number or ''}"
        if kind == "return":
            returned.append((value, type))
            late.append(f"`return` needs the old elements through `{value}`")
            continue
        template, result = (VIEWS | READS | HARMLESS)[kind]
        op = template.format(v=value, t=type, n=LENGTHS[type])
        ops.append(f"{name} = {op}")
        if result:
            (tensors if kind in VIEWS else returned).append((name, result))
        if kind in READS and number >= fill_at:
            late.append(f"`{name}` needs the old elements through `{value}`")
        if kind == "call":
            callee = f"func.func private @norm({type}, {type}) -> f32\n"
    ops.insert(fill_at, f"%new = linalg.fill ins(%x : f32) outs(%old : {T}) -> {T}")
    arguments = {"%old": T, "%x": "f32", "%i": "index"} | ({"%spare": SPARE} if "%spare" in "".join(ops) else {})
    return Program(callee + function_of_several("f", arguments, ops, returned), late[0] if late else None)


def _every(kinds: Sequence[str], length: int) -> Iterator[list[Step]]:
    """Every sequence of that many steps, each on any tensor that exists by then."""
    if length == 0:
        yield []
        return
    for steps in _every(kinds, length - 1):
        if all(step.kind != "return" for step in steps):
            views = sum(step.kind in VIEWS for step in steps)
            yield from ([*steps, Step(kind, on)] for kind in kinds for on in range(views + 1))


def _without_views() -> Iterator[list[Step]]:
    for length in range(4):
        yield from _every(["read", "return", "size"], length)
    for kind in (*READS, *HARMLESS):
        yield from ([Step(kind)], [Step(kind), Step("size")], [Step("read"), Step(kind)], [Step(kind), Step("read")])
    yield [*[Step("size")] * 4, Step("read"), *[Step("size")] * 4]


def _with_views() -> Iterator[list[Step]]:
    yield from (steps for steps in _without_views() if len(steps) != 2 or steps[0].kind == "read")
    yield from _every(["read", "return", "size", *VIEWS], 2)
    yield from _every(["read", "size", "cast"], 3)
    for view in VIEWS:
        yield [Step(view)]
        yield from _every(["read", view], 3)
        yield from ([Step(view), Step(kind, 1)] for kind in READS)
        yield from ([Step(view), Step(view), Step("read", a), Step("read", b)] for a, b in permutations(range(3), 2))
    for chain in (*product(VIEWS, repeat=2), *product(VIEWS, repeat=3), tuple(VIEWS) * 4):
        views = [Step(view, on) for on, view in enumerate(chain)]
        yield from ([*views, Step(kind, len(chain))] for kind in ("read", "size"))


def _programs(sequences: Callable[[], Iterator[list[Step]]]) -> Iterator[Program]:
    for steps in sorted(dict.fromkeys(map(tuple, sequences())), key=len):
        for fill_at in range(sum(step.kind != "return" for step in steps) + 1):
            yield _program(steps, fill_at)


def _check(answer: Callable[[Operation], bool], program: Program) -> Failure | None:
    module = parse(program.text, allow_unregistered=True)
    fill = next(op for op in module.walk() if isinstance(op, FillOp))
    for order in ("", " This time `users` went from the bottom up: it promises no order."):
        said = answer(fill)
        if program.spoiled and not said:
            message = f"You say that the fill can work in place, but after it {program.spoiled}."
            return Failure(None, message + order, program.text)
        if said and not program.spoiled:
            message = "You ask for a new buffer, but nothing reads the old elements after the fill."
            return Failure(None, message + order, program.text)
        for value in {operand for op in module.walk() for operand in op.operands}:
            value.uses = dict.fromkeys(reversed(value.uses))
    return None


MUST_COPY = Exercise(
    "must-copy",
    must_copy,
    (
        "A second user of `outs` does no harm if it runs before the write. `comes_after(user, op)` tells.",
        "Not every later user looks at the elements. Which op needs only the shape? Its `name` says what an op is.",
    ),
    "A conflict needs a read, and needs it after the write. `tensor.dim` asks for a size, which no write changes. A "
    "`return` counts as a read, since the caller will look.",
    "up to three reads, sizes and returns of `outs` in every order, twelve kinds of reader, and a longer run, with the "
    "fill at every place among them",
    partial(_programs, _without_views),
    _check,
    returns=BOOLEAN,
    task="Say `True` just when some op reads `outs` after the fill. Every kind of user reads, but for `tensor.dim`.",
)
MUST_COPY_WITH_VIEWS = Exercise(
    "must-copy-with-views",
    must_copy_with_views,
    (
        "A `tensor.cast` or a `tensor.extract_slice` reads nothing, wherever it stands. What matters is who reads its "
        "result, and when.",
        "Write an inner function `is_read_later(value)`. For a user that is a view, it calls itself on `user.result`.",
    ),
    "A view hands the question on to its own users. The tensors that share one buffer are called an alias set, and a "
    "read of any of them counts. If `outs` were itself a view, its source would be in that set too, so the real "
    "analysis also follows arrows upwards.",
    "the readers of the first exercise; casts and slices beside reads and beside each other, in every order; chains "
    "of up to eight views",
    partial(_programs, _with_views),
    _check,
    returns=BOOLEAN,
    task="Say `True` just when some op reads `outs`, or a view of it, after the fill. The views are `tensor.cast` and "
    "`tensor.extract_slice`, also of other views. Every other kind of user reads, but for `tensor.dim`.",
)
