"""A pattern looks through a cast, and takes its source to be ranked."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.linalg_programs import OTHERS, one_known_size, one_op, sum_of_transposes, tensor_of
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.tensor import CastOp
from irkit.ir import (
    DYNAMIC,
    ModuleOp,
    RankedTensorType,
    Rules,
    TensorType,
    UnrankedTensorType,
    Value,
    f32,
    shape_of,
)
from irkit.judge.exercise import Case, rule_exercise, undone
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure, Law
from irkit.judge.pin import NearMiss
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


def programs() -> Iterator[Case | str]:
    def types(rows: int, columns: int) -> list[TensorType]:
        shapes: Iterator[Any] = product((DYNAMIC, rows), (DYNAMIC, columns))
        return list(map(tensor_of, (None, *shapes)))

    def complexity(operands: tuple[TensorType, ...]) -> int:
        """One for each cast, and one for each static size."""
        casts = sum(shape_of(type) != (DYNAMIC, DYNAMIC) for type in operands)
        return casts + sum(size is not DYNAMIC for type in operands for size in shape_of(type) or ())

    for lhs, rhs, outs in sorted(product(types(2, 3), types(3, 4), types(2, 4)), key=complexity):
        if complexity((outs,)) == 0 or max(complexity((lhs,)), complexity((rhs,))) <= 1:
            yield Case(program(lhs, rhs, outs), {"lhs": lhs, "rhs": rhs, "outs": outs})
    yield one_op("copy", [None, ()], [()])
    yield from one_known_size("copy", count=2, rank=1, sizes=(2, 1, 0, 1000))
    yield from one_known_size("matmul", count=3, rank=2, sizes=(2,))
    yield one_op("matmul", [None, (2, 3)], [(DYNAMIC, DYNAMIC)], [None, (DYNAMIC, 4)])
    yield one_op("copy", [(2, 3, DYNAMIC), (DYNAMIC, DYNAMIC, 4)], [(DYNAMIC,) * 3])
    yield from (sum_of_transposes(count, known) for count in (2, 3, 5) for known in range(count))
    yield from OTHERS
    yield from one_known_size("copy", count=2, rank=4, sizes=(2,))


def _stated_sizes(op: LinalgOp, through: Callable[[CastOp], bool]) -> dict[tuple[int, int], Value]:
    """Each loop and size that a type states, with its value: an operand, or the source of a cast let through."""
    stated: dict[tuple[int, int], Value] = {}
    for operand, loops in zip(op.operands, op.loops, strict=True):
        values = [operand]
        while (cast := values[-1].producer(CastOp)) and through(cast):
            values.append(cast.source)
        for value in values:
            sizes = zip(loops, shape_of(value.type) or (), strict=False)
            stated |= {(loop, size): value for loop, size in sizes if size is not DYNAMIC}
    return stated


def _contradict(stated: dict[tuple[int, int], Value]) -> bool:
    """If one loop has two sizes, the program has no meaning."""
    return len({loop for loop, _ in stated}) < len(stated)


def size_not_shared(before: ModuleOp, after: ModuleOp) -> str | None:
    old, new = (next((op for op in module.walk() if isinstance(op, LinalgOp)), None) for module in (before, after))
    if old is None or new is None:
        return None
    true = _stated_sizes(old, through=lambda cast: True)
    if _contradict(true):
        return None
    given = {loop: (size, value) for (loop, size), value in _stated_sizes(old, lambda cast: cast.only_forgets).items()}
    for name, operand, loops in zip(new.operand_names, new.operands, new.loops, strict=True):
        for dim, loop in enumerate(loops):
            if (now := operand.type.shape[dim]) is DYNAMIC and loop in given:
                size, value = given[loop]
                shows = f"%{value.name} shows that size {dim} of `{name}` is {size}"
                return f"{shows}, but `{name}` is left as {operand.type}."
            if now is not DYNAMIC and (loop, now) not in true:
                return f"Size {dim} of `{name}` is now said to be {now}, and no type in the program says so."
    return None


def wrong_entry(program: ModuleOp, rules: Rules) -> Failure | None:
    """The function is asked directly, since other rules may fold a cast away before it gets to see it."""
    for op in (op for op in program.walk() if isinstance(op, LinalgOp)):
        true = _stated_sizes(op, through=lambda cast: True)
        if _contradict(true):
            continue
        said = rules[linalg_folds.static_loop_sizes](op)
        gives = f"On the program as it is written, the function gives `{dict(said)}`."
        for (loop, size), value in _stated_sizes(op, through=lambda cast: False).items():
            if said.get(loop) != size:
                return undone(f"{gives} But %{value.name} shows that size {size} belongs to loop {loop}.")
        for loop, size in said.items() - true.keys():
            return undone(f"{gives} No type in the program says that loop {loop} has the size {size}.")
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
        probe=wrong_entry,
        returns=Returns("a dict from each loop to its size, a whole number", is_table_of_sizes),
        task="Never crash, and lose no size: each size in an operand's own type must be in the dictionary, under its "
        "loop, whatever that operand was cast from. Make up no size.",
        bounds="a matmul, a copy of rank 0 to 4, a fill and generics; each operand an argument, or cast once or "
        "twice from an unranked or a ranked type; each size known alone, with 0, 1 and 1000 among them",
        hints=(
            "The `assert` claims that the source of every cast has a rank. Which program shows that to be false?",
            "An unranked source has no sizes to give. That is no reason to stop: the other operands may have some.",
            "Turn the `assert` into a test. Use `source.shape` only if `isinstance(source, RankedTensorType)` and its "
            "shape is static.",
        ),
        explanation="The source of a cast may be unranked, and then there is nothing to learn from it. The fix asks "
        "before it looks, and goes on to the other operands, whose sizes are as useful as ever. "
        "The operand itself still counts too: after a cast from `*` to `2x3`, its own type has two sizes to give.",
    ),
    near_misses=(
        NearMiss(
            Rules({linalg_folds.static_loop_sizes: lambda op: {}}),
            "it would also pass for a fix that gives up. Let one operand have a size that another lacks, and have a "
            "CHECK line look for that size where it was learned.",
        ),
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
