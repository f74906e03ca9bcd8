"""For `07_bufferization`. Answers are judged against the in-place analysis."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

from irkit.dialects.linalg import FillOp
from irkit.ir import Operation, Value, commas, parse
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import BOOLEAN
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure
from irkit.passes.buffers.module_analysis import ModuleAnalysis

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


VIEWS = {
    "cast": ("tensor.cast {} : {} to tensor<?xf32>", "tensor<?xf32>"),
    "slice": ("tensor.extract_slice {}[1] [2] [1] : {} to tensor<2xf32>", "tensor<2xf32>"),
}
USES = {"read": ("tensor.extract {}[%i] : {}", "f32"), "size": ("tensor.dim {}, %i : {}", "index")}


def _program(views: Sequence[str], uses: Sequence[str], fill_at: int) -> str:
    """A chain of views of `%old`, then some uses of the last view, with the fill somewhere among them."""
    ops, value, type, returned = [], "%old", T, {"%new": T}
    for view in views:
        ops.append(f"%{view} = {VIEWS[view][0].format(value, type)}")
        value, type = f"%{view}", VIEWS[view][1]
    for use in uses:
        if use == "return":
            returned[value] = type
        else:
            ops.append(f"%{use} = {USES[use][0].format(value, type)}")
            returned[f"%{use}"] = USES[use][1]
    ops.insert(fill_at, f"%new = linalg.fill ins(%x : f32) outs(%old : {T}) -> {T}")
    ops.append(f"return {commas(returned)} : {commas(returned.values())}")
    body = "".join(f"  {op}\n" for op in ops)
    return f"func.func @f(%old: {T}, %x: f32, %i: index)\n    -> ({commas(returned.values())}) {{\n{body}}}"


def _programs(chains: Sequence[Sequence[str]]) -> Iterator[str]:
    all_uses = [[], ["read"], ["return"], ["size"], ["read", "size"], ["size", "read"]]
    for views, uses in product(chains, all_uses):
        for fill_at in range(len(views) + len(uses) - uses.count("return") + 1):
            yield _program(views, uses, fill_at)


def _check(answer: Callable[[Operation], bool], program: str) -> Failure | None:
    module = parse(program)
    (analysis,) = ModuleAnalysis(module).bodies.values()
    reads = [conflict.read for conflict in analysis.conflicts.values() if conflict.read]
    said = answer(next(op for op in module.walk() if isinstance(op, FillOp)))
    if reads and not said:
        spoiled = f"`{reads[0].owner.name}` needs the old elements through `%{reads[0].value.name}`"
        return Failure(None, f"You say that the fill can work in place, but after it {spoiled}.", program)
    if said and not reads:
        return Failure(None, "You ask for a new buffer, but nothing reads the old elements after the fill.", program)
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
    "reads, sizes and returns of `outs`, before and after the fill",
    partial(_programs, [[]]),
    _check,
    returns=BOOLEAN,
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
    "the same, through no view, a cast, a slice, and both",
    partial(_programs, [[], ["cast"], ["slice"], ["cast", "slice"]]),
    _check,
    returns=BOOLEAN,
)
