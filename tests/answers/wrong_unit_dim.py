from answers import Answers
from irkit.bugs import BUGS
from irkit.dialects.slices import static
from irkit.ir import DYNAMIC, RankedTensorType, f32


def hinted(op, slice):
    sizes = static(slice.sizes)
    return op.part_type.with_shape([sizes[dim] for dim in op.kept_dims])


def fill_in_the_unknowns(op, slice):
    """A dropped dimension was never a `?`, so the old `?` are the old values, in order."""
    learned = (new for old, new in zip(static(op.slice.sizes), static(slice.sizes), strict=True) if old is DYNAMIC)
    return op.part_type.with_shape(next(learned) if size is DYNAMIC else size for size in op.part_type.shape)


def delete_the_dropped(op, slice):
    shape = [size for dim, size in enumerate(static(slice.sizes)) if dim in op.kept_dims]
    return RankedTensorType(tuple(shape), op.result.type.element_type, op.result.type.encoding)


def remove_the_last(op, slice):
    shape = list(static(slice.sizes))[::-1]
    while len(shape) > op.part_type.rank:
        shape.remove(1)
    return op.part_type.with_shape(shape[::-1])


ANSWERS = [
    Answers(
        exercise=BUGS["wrong-unit-dim"].exercise,
        hinted=hinted,
        right=[fill_in_the_unknowns, delete_the_dropped],
        wrong={
            lambda op, slice: op.part_type: "size mismatch",
            remove_the_last: "Law",
            lambda op, slice: op.source.type.with_shape(hinted(op, slice).shape): "Only its sizes",
            lambda op, slice: op.part_type.with_shape(size for size in static(slice.sizes) if size != 1): "Law",
            lambda op, slice: op.part_type.with_shape(static(slice.sizes)): "Law",
            lambda op, slice: RankedTensorType(hinted(op, slice).shape, f32): "Law",
            lambda op, slice: RankedTensorType(hinted(op, slice).shape, op.part_type.element_type): "Only its sizes",
            lambda op, slice: hinted(op, slice) if len(slice.sizes) < 4 else remove_the_last(op, slice): "Law",
        },
    )
]
