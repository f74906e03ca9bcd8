from answers import Answers
from irkit.primers.buffers import MUST_COPY, MUST_COPY_WITH_VIEWS, comes_after, must_copy, must_copy_with_views

VIEWS = ("tensor.cast", "tensor.extract_slice")
SEEN = ("tensor.extract", "func.return", "func.call", "linalg.copy", "tensor.insert_slice")


def copy_as_hinted(op):
    return len([user for user in op.operands[-1].users if comes_after(user, op) and user.name != "tensor.dim"]) > 0


def views_as_hinted(op):
    def is_read_later(value):
        views = [user for user in value.users if user.name in ("tensor.cast", "tensor.extract_slice")]
        reads = [user for user in value.users if user not in views and user.name != "tensor.dim"]
        return any(comes_after(user, op) for user in reads) or any(is_read_later(user.result) for user in views)

    return is_read_later(op.operands[-1])


def down_the_block(op):
    shared, is_late = {op.operands[-1]}, False
    for other in op.block:
        if shared & set(other.operands):
            if other.name in VIEWS:
                shared.add(other.result)
            elif is_late and other.name != "tensor.dim":
                return True
        is_late |= other is op
    return False


def following_next(op):
    later = op.next
    while later and (later.name == "tensor.dim" or op.operands[-1] not in later.operands):
        later = later.next
    return later is not None


def answer(pick=list, reads=lambda name: name != "tensor.dim", combine=any, views=VIEWS, depth=99):
    """A right answer, until one of its parts is swapped."""

    def readers(value, left):
        for user in pick(value.users):
            if user.name in views and left:
                yield from readers(user.result, left - 1)
            elif user.name not in views and reads(user.name):
                yield user

    return lambda op: combine([comes_after(user, op) for user in readers(op.operands[-1], depth) if user is not op])


def returns_at_the_first_view(op):
    def is_read_later(value):
        for user in value.users:
            if user.name in VIEWS:
                return is_read_later(user.result)
            if comes_after(user, op) and user.name != "tensor.dim":
                return True
        return False

    return is_read_later(op.operands[-1])


def follows_every_result(op):
    def is_read_later(value):
        users = [user for user in value.users if user.name != "tensor.dim" and user is not op]
        late = any(comes_after(user, op) for user in users if user.name not in VIEWS)
        return late or any(is_read_later(result) for user in users for result in user.results)

    return is_read_later(op.operands[-1])


NEEDS, NOTHING = "needs the old elements", "nothing reads"
WRONG_IN_BOTH = {
    lambda op: False: f"{NEEDS} through `%old`",
    lambda op: len(op.operands[-1].users) > 1: NOTHING,
    answer(reads=lambda name: True): NOTHING,
    answer(reads=lambda name: name in SEEN): NEEDS,
    answer(reads=lambda name: name not in ("tensor.dim", "func.return")): f"`return` {NEEDS}",
    answer(reads=lambda name: name not in ("tensor.dim", "linalg.generic")): NEEDS,
    answer(reads=lambda name: name not in ("tensor.dim", "tensor.insert")): NEEDS,
    answer(reads=lambda name: "dim" not in name): NEEDS,
    answer(combine=lambda late: any(late[:1])): NEEDS,
    answer(combine=lambda late: any(late[-1:])): "promises no order",
    answer(combine=lambda late: bool(late) and all(late)): NEEDS,
    answer(combine=lambda late: sum(late) == 1): NEEDS,
    answer(pick=lambda users: users[:4]): NEEDS,
    lambda op: must_copy_with_views(op) and op.operands[-1] in op.next.operands: NEEDS,
}

ANSWERS = [
    Answers(
        exercise=MUST_COPY,
        equivalent={"A fill has two operands.": ["outs = op.operands[+1]", "outs = op.operands[1]"]},
        hinted=copy_as_hinted,
        right=[following_next, down_the_block],
        wrong=WRONG_IN_BOTH,
    ),
    Answers(
        exercise=MUST_COPY_WITH_VIEWS,
        hinted=views_as_hinted,
        equivalent={
            "A fill has two operands.": [
                "return is_read_later(op.operands[+1])",
                "return is_read_later(op.operands[1])",
            ]
        },
        right=[answer(), down_the_block],
        wrong={
            **WRONG_IN_BOTH,
            must_copy: NOTHING,
            returns_at_the_first_view: NEEDS,
            follows_every_result: NOTHING,
            answer(views=VIEWS[:1]): NOTHING,
            answer(views=VIEWS[1:]): NOTHING,
            answer(depth=1): NEEDS,
            answer(depth=3): NEEDS,
        },
    ),
]
