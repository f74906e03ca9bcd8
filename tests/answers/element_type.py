from answers import Answers
from irkit.bugs import BUGS
from irkit.dialects.tensor import CastOp, EmptyOp, are_cast_compatible
from irkit.ir import DYNAMIC, bf16, f32

BUG = BUGS["element-type"]


def hinted(empty, destination, rewriter):
    if empty.type.element_type == destination.type.element_type:
        return rewriter.cast(destination, empty.type)
    return None


def replace_if(test):
    return lambda empty, to, rewriter: rewriter.cast(to, empty.type) if test(empty.type, to.type) else None


def always_with_a_cast(empty, destination, rewriter):
    if str(empty.type.element_type) != str(destination.type.element_type):
        return empty
    return rewriter.insert(CastOp(destination, empty.type)).result


def forgets_to_return(empty, destination, rewriter):
    return None if hinted(empty, destination, rewriter) is not destination else destination


def fit_by_identity(x, y):
    return x is y or DYNAMIC in (x, y)


def same(a, b):
    return a.element_type == b.element_type


USED, ILLEGAL = "is still used", "cast incompatible"

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        right=[replace_if(are_cast_compatible), always_with_a_cast],
        wrong={
            replace_if(lambda a, b: a == b): "%scratch is still used",
            replace_if(lambda a, b: False): USED,
            replace_if(lambda a, b: a.element_type is b.element_type): USED,
            replace_if(lambda a, b: same(a, b) and all(map(fit_by_identity, a.shape, b.shape))): USED,
            replace_if(lambda a, b: same(a, b) and len({a.encoding, b.encoding} - {None}) < 2): USED,
            replace_if(lambda a, b: a.element_type.width == b.element_type.width): ILLEGAL,
            replace_if(lambda a, b: type(a.element_type) is type(b.element_type)): ILLEGAL,
            replace_if(lambda a, b: (a.element_type, b.element_type) != (bf16, f32)): ILLEGAL,
            replace_if(lambda a, b: same(a, b) and a.element_type == f32): USED,
            replace_if(lambda a, b: same(a, b) and a.encoding == b.encoding): USED,
            replace_if(lambda a, b: same(a, b) and a.rank in (1, 2)): USED,
            replace_if(lambda a, b: same(a, b) and 0 not in a.shape): USED,
            lambda empty, to, rewriter: to: "'linalg.fill' op",
            lambda empty, to, rewriter: to if same(empty.type, to.type) else None: "verifier refuses",
            lambda empty, to, rewriter: empty: USED,
            lambda empty, to, rewriter: hinted(empty, to, rewriter) if len(empty.users) == 1 else None: USED,
            lambda empty, to, rewriter: rewriter.insert(EmptyOp(empty.type, empty.owner.operands)).result: "not its",
            forgets_to_return: "Is a `return` missing?",
        },
    )
]
