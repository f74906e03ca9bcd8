"""A pattern looks through a cast, and takes its source to be ranked."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.tensor import CastOp
from irkit.ir import DYNAMIC, ModuleOp, RankedTensorType, TensorType, UnrankedTensorType, f32, shape_of
from irkit.judge.exercise import Case, rule_exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
from irkit.passes import linalg_folds


def static_loop_sizes(op: LinalgOp) -> dict[int, int]:
    """The length of each loop, where some operand gives it."""
    sizes: dict[int, int] = {}
    for operand, loops in zip(op.operands, op.loops, strict=True):
        if not loops:
            continue  # A scalar has no sizes.
        shape = operand.type.shape
        if cast := operand.producer(CastOp):
            source = cast.source.type
            assert isinstance(source, RankedTensorType), "cast<RankedTensorType>() argument of incompatible type!"
            if source.has_static_shape:
                shape = source.shape
        for loop, size in zip(loops, shape, strict=True):
            if size is not DYNAMIC:
                sizes.setdefault(loop, size)
    return sizes


def program(lhs: TensorType, rhs: TensorType, outs: TensorType) -> str:
    arguments = {"%input": lhs, "%weights": rhs, "%bias": outs}
    ops, names, types = [], [], []
    for (name, type), cast in zip(arguments.items(), ("%x", "%w", "%b"), strict=True):
        matrix = RankedTensorType((DYNAMIC, DYNAMIC), type.element_type)
        if type != matrix:
            ops.append(f"{cast} = tensor.cast {name} : {type} to {matrix}")
        names.append(name if type == matrix else cast)
        types.append(matrix)
    ins = f"ins({names[0]}, {names[1]} : {types[0]}, {types[1]})"
    ops.append(f"%out = linalg.matmul {ins} outs({names[2]} : {types[2]}) -> {types[2]}")
    return function("layer", arguments, ops, "%out", types[2])


FILL = """\
func.func @clear(%x: f32, %data: tensor<*xf32>) -> tensor<?xf32> {
  %row = tensor.cast %data : tensor<*xf32> to tensor<?xf32>
  %out = linalg.fill ins(%x : f32) outs(%row : tensor<?xf32>) -> tensor<?xf32>
  return %out : tensor<?xf32>
}
"""
COPY = """\
func.func @move(%data: tensor<*xf32>, %place: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %cube = tensor.cast %data : tensor<*xf32> to tensor<?x?x?xf32>
  %out = linalg.copy ins(%cube : tensor<?x?x?xf32>)
      outs(%place : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %out : tensor<2x3x4xf32>
}
"""


def programs() -> Iterator[Case | str]:
    def types(rows: int, columns: int) -> list[TensorType]:
        shapes: Iterator[Any] = product((DYNAMIC, rows), (DYNAMIC, columns))
        return [UnrankedTensorType(f32), *(RankedTensorType(shape, f32) for shape in shapes)]

    def complexity(operands: tuple[TensorType, ...]) -> int:
        """One for each cast, and one for each static size."""
        return sum(
            {2: 0, 1: 2, 0: 3}[t.shape.count(DYNAMIC)] if isinstance(t, RankedTensorType) else 1 for t in operands
        )

    for lhs, rhs, outs in sorted(product(types(2, 3), types(3, 4), types(2, 4)), key=complexity):
        yield Case(program(lhs, rhs, outs), {"lhs": lhs, "rhs": rhs, "outs": outs})
    yield from (FILL, COPY)


def size_not_shared(before: ModuleOp, after: ModuleOp) -> str | None:
    old, new = (next(op for op in module.walk() if isinstance(op, LinalgOp)) for module in (before, after))
    given: dict[int, tuple[int, str | None]] = {}
    for operand, loops in zip(old.operands, old.loops, strict=True):
        argument = cast.source if (cast := operand.producer(CastOp)) else operand
        sizes = zip(loops, shape_of(argument.type) or (), strict=False)
        given |= {loop: (size, argument.name) for loop, size in sizes if size is not DYNAMIC}
    for name, operand, loops in zip(new.operand_names, new.operands, new.loops, strict=True):
        for dim, loop in enumerate(loops):
            if loop in given and operand.type.shape[dim] is DYNAMIC:
                size, source = given[loop]
                return f"%{source} shows that size {dim} of `{name}` is {size}, but `{name}` is left as {operand.type}."
    return None


def is_table_of_sizes(result: Any) -> bool:
    return isinstance(result, dict) and all(type(size) is int and size >= 0 for size in result.values())


FLAGS = ["--canonicalize"]
DEFAULTS: dict[str, Any] = {
    "lhs": UnrankedTensorType(f32),
    "rhs": RankedTensorType((3, 4), f32),
    "outs": RankedTensorType((DYNAMIC, DYNAMIC), f32),
}

BUG = Bug(
    name="unranked-source",
    seam=linalg_folds.static_loop_sizes,
    faulty=static_loop_sizes,
    flags=FLAGS,
    law=Law.FINISHES,
    link="https://reviews.llvm.org/D137775",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The pattern reaches `%x`, sees that a cast defines it, and asks the cast's source for its shape. What "
        "does it get?",
        (
            Option(
                "`?x?`: a matmul's operand always has two dimensions",
                "That is the type of `%x`, the cast's result. The pattern has stepped past it, to `%input`, and the "
                "matmul promises nothing about that type.",
            ),
            Option(
                "There is no shape to get",
                "An unranked type is another class, with no `shape` at all. Code that assumes one has a bug.",
                is_right=True,
            ),
            Option(
                "`?x?`: unranked is the same as unknown everywhere",
                "`?x?` still says that there are two dimensions. `*` does not say how many there are.",
            ),
            Option(
                "An empty shape, so it learns nothing and goes on",
                "An empty shape is a fact too: it says rank 0, a single element. `*` says less than that.",
            ),
        ),
    ),
    exercise=rule_exercise(
        "unranked-source",
        seam=linalg_folds.static_loop_sizes,
        flags=FLAGS,
        programs=programs,
        job=size_not_shared,
        returns=Returns("a dict from each loop to its size, a whole number", is_table_of_sizes),
        bounds="a matmul with each operand unranked or with any of its sizes known, a fill and a copy",
        hints=(
            "The `assert` claims that the source of every cast has a rank. Which program shows that to be false?",
            "An unranked source has no sizes to give. That is no reason to stop: the other operands may have some.",
            "Turn the `assert` into a test. Use `source.shape` only if `isinstance(source, RankedTensorType)` and its "
            "shape is static.",
        ),
        explanation="The source of a cast may be unranked, and then there is nothing to learn from it. The fix asks "
        "before it looks, and goes on to the other operands, whose sizes are as useful as ever. "
        "Skipping the whole operand with `continue` is safe too, and the judge accepts it. LLVM's fix learns a little "
        "more: after a cast from `*` to `2x3`, the operand's own type still has two sizes to give.",
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @layer",
            "CHECK: linalg.matmul",
            "CHECK-SAME: tensor<?x3xf32>, tensor<3x4xf32>",
            "CHECK-SAME: -> tensor<?x4xf32>",
        ],
        program(**DEFAULTS),
    ),
)
