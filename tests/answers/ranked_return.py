from answers import Answers
from irkit.bugs import BUGS
from irkit.dialects.memref import CastOp
from irkit.ir import DYNAMIC, MemRefType, UnrankedMemRefType, f32, implies, shape_of

BUG = BUGS["ranked-return"]


def hinted(value):
    cast = value.producer(CastOp)
    if not cast or (isinstance(cast.source.type, UnrankedMemRefType) and isinstance(value.type, MemRefType)):
        return value
    return cast.source


def stretch_as_hinted(value):
    if (unpacked := hinted(value)) is value or not isinstance(value.type, MemRefType):
        return unpacked
    source, result = unpacked.type, value.type
    return unpacked if implies(source.shape, result.shape) else value


def unpack_unless(keep):
    """`keep` gets the two shapes, with None for unranked."""

    def unpack(value):
        cast = value.producer(CastOp)
        return value if cast is None or keep(shape_of(cast.source.type), shape_of(value.type)) else cast.source

    return unpack


def repeated(unpack):
    def to_the_end(value):
        return value if (source := unpack(value)) is value else to_the_end(source)

    return to_the_end


def asserts_rank(a, b):
    return a is None and b is not None


def asserts(a, b, dims=slice(None), is_size=lambda size: size is not DYNAMIC):
    sizes = list(zip(a or (), b or (), strict=False))[dims]
    return asserts_rank(a, b) or any(x is DYNAMIC and is_size(y) for x, y in sizes)


def compares_by_identity(a, b):
    return asserts_rank(a, b) or any(y is not DYNAMIC and x is not y for x, y in zip(a or (), b or (), strict=False))


def retypes_the_value(value):
    value.type = hinted(value).type
    return value


RANK, SIZE, KNOW = "forgets its rank", "forgets a static size", "callers would know"
WRONG_IN_BOTH = {
    lambda value: value: f"{KNOW} its layout",
    unpack_unless(lambda a, b: None in (a, b) or asserts(a, b)): f"{KNOW} its rank",
    unpack_unless(lambda a, b: bool(b) and asserts(a, b)): RANK,
    unpack_unless(lambda a, b: asserts(a, b) or (not a and b is None)): f"{KNOW} its rank",
    unpack_unless(lambda a, b: asserts(a, b) or (None not in (a, b) and a != b)): f"{KNOW} a static size",
    lambda value: repeated(BUG.faulty)(value) if stretch_as_hinted(value) is not value else value: "Law",
    lambda value: (stretch_as_hinted if value.type.element_type == f32 else BUG.faulty)(value): RANK,
    unpack_unless(lambda a, b: asserts(a, b) or a == b == ()): f"{KNOW} its layout",
    retypes_the_value: "may only look",
}

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        equivalent={
            "No memref cast goes from unranked to unranked.": ["if isinstance(cast.source.type, UnrankedMemRefType):"]
        },
        right=[unpack_unless(lambda a, b: a is None), unpack_unless(asserts), repeated(stretch_as_hinted)],
        wrong={**WRONG_IN_BOTH, unpack_unless(lambda a, b: asserts_rank(a, b) and DYNAMIC not in b): RANK},
    ),
    Answers(
        exercise=BUG.stretch,
        hinted=stretch_as_hinted,
        right=[unpack_unless(asserts), repeated(stretch_as_hinted)],
        wrong={
            **WRONG_IN_BOTH,
            BUG.seam: SIZE,
            unpack_unless(compares_by_identity): KNOW,
            unpack_unless(lambda a, b: asserts_rank(a, b) or (b and a.count(DYNAMIC) > b.count(DYNAMIC))): SIZE,
            unpack_unless(lambda a, b: asserts(a, b, dims=slice(3))): SIZE,
            unpack_unless(lambda a, b: asserts(a, b, dims=slice(-1, None))): SIZE,
            unpack_unless(lambda a, b: asserts(a, b, is_size=lambda size: size not in (DYNAMIC, 0))): SIZE,
            unpack_unless(lambda a, b: asserts(a, b, is_size=lambda size: size not in (DYNAMIC, 1))): SIZE,
        },
    ),
]
