from answers import Answers
from irkit import declined
from irkit.dialects import tensor
from irkit.ir import RankedType, shape_of
from irkit.primers.folds import FIRST_FOLD, IS_DEAD


def dead_as_hinted(op):
    for result in op.results:
        if result.users:
            return False
    return not op.has_effects


def dead_if(unused):
    return lambda op: not op.has_effects and unused([len(result.users) for result in op.results])


def dead_by_name(op):
    effects = ("memref.store", "func.call", "func.return", "memref.dealloc", "scf.yield")
    return op.name not in effects and not any(result.users for result in op.results)


def dead_if_its_users_are(op):
    return not op.has_effects and all(dead_if_its_users_are(user) for result in op.results for user in result.users)


def dead_once_erased(op):
    if dead := dead_as_hinted(op):
        op.block.remove(op)
    return dead


def fold_as_hinted(op, rewriter):
    if op.source.type == op.result.type:
        return rewriter.replace(op, op.source)
    return declined("the types differ")


def fold_if(test):
    return lambda op, rewriter: (
        rewriter.replace(op, op.source) if test(op, op.source.type, op.result.type) else declined("no")
    )


def fold_use_by_use(op, rewriter):
    if op.source.type != op.result.type:
        return declined("the types differ")
    for user, number in list(op.result.uses):
        rewriter.set_operand(user, number, op.source)
    return rewriter.erase(op)


def fold_to_the_first_argument(op, rewriter):
    same = op.source.type == op.result.type
    return rewriter.replace(op, op.block.arguments[0]) if same else declined("the types differ")


ANSWERS = [
    Answers(
        exercise=IS_DEAD,
        hinted=dead_as_hinted,
        right=[dead_if(lambda users: sum(users) == 0), dead_if(lambda users: max(users, default=0) < 1)],
        wrong={
            lambda op: not op.has_effects: "another op uses `%one`",
            lambda op: not any(result.users for result in op.results): "it has an effect",
            dead_if(lambda users: 0 in users): "nothing would miss it",
            dead_if(lambda users: not users or 0 in users): "another op uses",
            dead_if(lambda users: not any(users[:1])): "another op uses `%r1`",
            dead_if(lambda users: not any(users[-1:])): "another op uses `%r0`",
            dead_if(lambda users: not any(users[:3])): "another op uses `%r4`",
            dead_if(lambda users: 1 not in users): "another op uses",
            lambda op: dead_as_hinted(op) and op.name != "memref.alloc": "nothing would miss it",
            lambda op: dead_as_hinted(op) or op.name == "memref.copy": "it has an effect",
            dead_by_name: "it has an effect",
            dead_if_its_users_are: "another op uses",
            dead_once_erased: "may only look",
        },
    ),
    Answers(
        exercise=FIRST_FOLD,
        hinted=fold_as_hinted,
        equivalent={
            "A cast has one operand.": [
                "if op.operands[-1].type != op.result.type:",
                "return rewriter.replace(op, op.operands[-1])",
            ]
        },
        right=[fold_use_by_use, fold_if(lambda op, a, b: str(a) == str(b))],
        wrong={
            fold_if(lambda op, a, b: True): "verifier refuses",
            fold_if(lambda op, a, b: False): "still there",
            fold_if(lambda op, a, b: a is b): "still there",
            fold_if(lambda op, a, b: shape_of(a) == shape_of(b)): "verifier refuses",
            fold_if(lambda op, a, b: op.only_forgets): "verifier refuses",
            fold_if(lambda op, a, b: a == b and isinstance(a, RankedType)): "still there",
            fold_if(lambda op, a, b: a == b and shape_of(a) != ()): "still there",
            fold_if(lambda op, a, b: a == b and isinstance(op, tensor.CastOp)): "still there",
            fold_if(lambda op, a, b: a == b and len(op.result.users) == 1): "still there",
            fold_to_the_first_argument: "Law 3",
        },
    ),
]
