"""Programs for `unranked-source` that its explorer cannot write."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from irkit.bugs.writing import changed, function
from irkit.ir import (
    DYNAMIC,
    RankedTensorType,
    Shape,
    TensorType,
    UnrankedTensorType,
    commas,
    f32,
)

Shapes = Sequence[Shape | None]  # Of one operand: an argument's, and then each cast's. None is unranked.


def tensor_of(shape: Shape | None) -> TensorType:
    return UnrankedTensorType(f32) if shape is None else RankedTensorType(shape, f32)


def one_op(name: str, *operands: Shapes) -> str:
    """One op. Its last operand is the `outs`."""
    arguments, ops, values = {}, [], []
    for letter, shapes in zip("xyz", operands, strict=False):
        types = list(map(tensor_of, shapes))
        arguments[f"%{letter}0"] = types[0]
        ops += [f"%{letter}{n + 1} = tensor.cast %{letter}{n} : {a} to {b}" for n, (a, b) in enumerate(pairwise(types))]
        values.append((f"%{letter}{len(types) - 1}", types[-1]))
    *inputs, (outs, type) = values
    ins = f"{commas(value for value, _ in inputs)} : {commas(type for _, type in inputs)}"
    ops.append(f"%out = linalg.{name} ins({ins}) outs({outs} : {type}) -> {type}")
    return function("layer", arguments, ops, "%out", type)


def one_known_size(name: str, count: int, rank: int, sizes: Sequence[int]) -> Iterator[str]:
    """Only one operand's own type has a size. That operand is an argument, or a cast that asserts the size."""
    unknown: Shape = (DYNAMIC,) * rank
    plain: list[Shapes] = [[unknown]] * count
    for size, operand, dim in product(sizes, range(count), range(rank)):
        own = changed(unknown, dim, size)
        sources: list[Shapes] = [[], [None], [unknown]]
        if rank == 2:
            sources += [[changed(unknown, 1 - dim, 3)], [None, unknown]]
        for earlier in sources:
            yield one_op(name, *changed(plain, operand, [*earlier, own]))


def sum_of_transposes(count: int, known: int) -> str:
    """A generic whose operands are transposed in turn. Only operand number `known` has a size."""
    types = [tensor_of((2 if number == known else DYNAMIC, DYNAMIC)) for number in range(count)]
    names = [f"%x{number}" for number in range(count)]
    maps = commas(f"affine_map<(i, j) -> ({'i, j' if number % 2 else 'j, i'})>" for number in range(count))
    ops = [
        f'%out = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps = [{maps}]}}',
        f"    ins({commas(names[:-1])} : {commas(types[:-1])}) outs({names[-1]} : {types[-1]}) {{",
        f"^bb0({commas(f'%e{number}: f32' for number in range(count))}):",
        f"  %sum = arith.addf %e0, %e{count - 1} : f32",
        "  linalg.yield %sum : f32",
        f"}} -> {types[-1]}",
    ]
    return function("sum", dict(zip(names, types, strict=True)), ops, "%out", types[-1])


OTHERS = [
    """\
func.func @scaled(%by: f32, %data: tensor<*xf32>, %a: tensor<?x?xf32>, %b: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %x = tensor.cast %data : tensor<*xf32> to tensor<2x3xf32>
  %same, %flipped = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%by, %x : f32, tensor<2x3xf32>) outs(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) {
  ^bb0(%factor: f32, %element: f32, %old: f32, %older: f32):
    %new = arith.mulf %factor, %element : f32
    linalg.yield %new, %new : f32, f32
  } -> (tensor<?x?xf32>, tensor<?x?xf32>)
  return %same, %flipped : tensor<?x?xf32>, tensor<?x?xf32>
}
""",
    """\
func.func @clear(%x: f32, %data: tensor<*xf32>) -> tensor<?xf32> {
  %row = tensor.cast %data : tensor<*xf32> to tensor<?xf32>
  %out = linalg.fill ins(%x : f32) outs(%row : tensor<?xf32>) -> tensor<?xf32>
  return %out : tensor<?xf32>
}
""",
    """\
func.func @packed(%x: f32, %data: tensor<*xf32>) -> tensor<2x?xf32, "packed"> {
  %rows = tensor.cast %data : tensor<*xf32> to tensor<2x?xf32, "packed">
  %out = linalg.fill ins(%x : f32) outs(%rows : tensor<2x?xf32, "packed">) -> tensor<2x?xf32, "packed">
  return %out : tensor<2x?xf32, "packed">
}
""",
    """\
func.func @part(%data: tensor<8xi32>, %n: index, %place: tensor<?xi32>) -> tensor<?xi32> {
  %part = tensor.extract_slice %data[1] [%n] [1] : tensor<8xi32> to tensor<?xi32>
  %out = linalg.copy ins(%part : tensor<?xi32>) outs(%place : tensor<?xi32>) -> tensor<?xi32>
  return %out : tensor<?xi32>
}
""",
    """\
func.func @square(%data: tensor<*xi32>, %place: tensor<?x?xi32>) -> (tensor<?x?xi32>, tensor<3x?xi32>) {
  %x = tensor.cast %data : tensor<*xi32> to tensor<3x?xi32>
  %out = linalg.matmul ins(%x, %x : tensor<3x?xi32>, tensor<3x?xi32>)
      outs(%place : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %out, %x : tensor<?x?xi32>, tensor<3x?xi32>
}
""",
]
