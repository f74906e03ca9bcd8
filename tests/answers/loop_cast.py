from answers import Answers
from irkit.bugs import BUGS, escaping_cast
from irkit.dialects.linalg import LinalgOp, MatmulOp
from irkit.dialects.reshapes import ReshapeOp
from irkit.dialects.scalar import ScalarOp
from irkit.dialects.scf import ForOp, IfOp, WhileOp
from irkit.dialects.tensor import CastOp, ExtractSliceOp
from irkit.ir import Block, Operation
from irkit.ir.interfaces import DestinationStyleOp
from irkit.passes import declined

BUG = BUGS["loop-cast"]


def hinted(loop, number):
    value = loop.yielded_values[number]
    while writer := value.producer(DestinationStyleOp):
        value = writer.tied_init(value).value
    return value is loop.iter_args[number]


def destination(value):
    return (writer := value.producer(DestinationStyleOp)) and writer.tied_init(value).value


def walking(*steps, limit=20, arrives=lambda value, loop, number: value is loop.iter_args[number]):
    """Goes back from the yield by the first of `steps` that gives a value, until none does."""

    def keeps_shape(loop, number):
        value = loop.yielded_values[number]
        for _ in range(limit):
            value = next(filter(None, (step(value) for step in steps)), value)
        return arrives(value, loop, number)

    return keeps_shape


def through(kind, pick):
    return lambda value: (op := value.producer(kind)) and pick(op, op.results.index(value))


def every_path(loop, number):
    """Also sees through casts and both arms of a branch."""

    def is_kept(value):
        if branch := value.producer(IfOp):
            return all(is_kept(arm.block.last.operands[branch.results.index(value)]) for arm in branch.regions)
        earlier = destination(value) or ((cast := value.producer(CastOp)) and cast.source)
        return is_kept(earlier) if earlier else value is loop.iter_args[number]

    return is_kept(loop.yielded_values[number])


def any_inner_value(op, number):
    return any(hinted(op, n) for n in range(len(op.results))) and op.init_args[number]


SAME, JOB = "computes the same", "only writes into"


def consumer(may_move):
    def rule(op, rewriter):
        producer = op.source.producer(LinalgOp)
        if producer and may_move(op, producer):
            return escaping_cast.fold_tensor_cast_consumer(op, rewriter)
        return declined("it may not run")

    return rule


def hinted_stretch(op, rewriter):
    return consumer(lambda op, producer: producer.block is op.block)(op, rewriter)


def depth(op):
    return 1 + depth(op.parent) if op else 0


ESCAPES, STAYS = "undefined behaviour", "still there"

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        right=[every_path, walking(destination, through(CastOp, lambda op, n: op.source))],
        wrong={
            BUG.faulty: SAME,
            lambda loop, number: False: JOB,
            lambda loop, number: loop.yielded_values[number].type == loop.iter_args[number].type: SAME,
            lambda loop, number: loop.yielded_values[number] is loop.iter_args[number]: JOB,
            lambda loop, number: not loop.yielded_values[number].producer(ExtractSliceOp): SAME,
            lambda loop, number: bool(loop.yielded_values[number].producer(DestinationStyleOp)): SAME,
            lambda loop, number: all(
                op.name not in ("tensor.extract_slice", "tensor.concat") for op in loop.walk()
            ): "Law",
            lambda loop, number: (
                hinted(loop, number) and not any(isinstance(op, ExtractSliceOp) for op in loop.body)
            ): JOB,
            lambda loop, number: hinted(loop, 0): "Law",
            lambda loop, number: all(hinted(loop, n) for n in range(len(loop.results))): JOB,
            lambda loop, number: any(hinted(loop, n) for n in range(len(loop.results))): SAME,
            walking(lambda value: not value.producer(MatmulOp) and destination(value)): JOB,
            lambda loop, number: hinted(loop, number) and number < 2: JOB,
            walking(destination, through(ReshapeOp, lambda op, n: op.operands[0])): SAME,
            walking(destination, through(WhileOp, lambda op, n: op.operands[n])): SAME,
            walking(destination, through(ScalarOp, lambda op, n: op.operands[1])): SAME,
            walking(destination, limit=1): JOB,
            walking(destination, limit=8): JOB,
            walking(destination, arrives=lambda value, loop, number: value in loop.iter_args): SAME,
            walking(destination, arrives=lambda value, loop, number: isinstance(value.owner, Block)): SAME,
            walking(through(DestinationStyleOp, lambda op, n: op.inits[0])): "Law",
            walking(through(DestinationStyleOp, lambda op, n: op.inits[-1])): "Law",
            walking(through(LinalgOp, lambda op, n: op.inits[n])): JOB,
            walking(destination, through(Operation, lambda op, n: op.operands[0])): SAME,
            walking(destination, through(ForOp, lambda op, n: op.init_args[n])): SAME,
            walking(destination, through(ForOp, any_inner_value)): SAME,
            walking(destination, through(IfOp, lambda op, n: op.regions[0].block.last.operands[n])): SAME,
            walking(destination, through(IfOp, lambda op, n: op.regions[1].block.last.operands[n])): SAME,
        },
        equivalent={
            "A value equals only itself.": ["while value != loop.iter_args[number]:"],
            "The task leaves inner loops open.": ["elif False:"],
        },
    ),
    Answers(
        exercise=BUG.stretch,
        hinted=hinted_stretch,
        right=[
            consumer(lambda op, producer: producer.parent is op.parent),
            consumer(lambda op, producer: depth(producer) == depth(op)),
        ],
        wrong={
            escaping_cast.fold_tensor_cast_consumer: ESCAPES,
            consumer(lambda op, producer: False): STAYS,
            consumer(lambda op, producer: not isinstance(op.parent, IfOp) or producer.block is op.block): ESCAPES,
            consumer(lambda op, producer: not isinstance(op.parent, ForOp) or producer.block is op.block): ESCAPES,
            consumer(lambda op, producer: op.parent.name == "func.func"): STAYS,
            consumer(lambda op, producer: op.parent.name == producer.parent.name): ESCAPES,
            consumer(lambda op, producer: len(producer.result.uses) == 1 or producer.block is op.block): "Law",
            consumer(lambda op, producer: depth(op) - depth(producer) != 1): ESCAPES,
            consumer(lambda op, producer: producer.block is op.block or op.parent.name == "scf.forall"): ESCAPES,
            consumer(lambda op, producer: producer.block is op.block and op.source is producer.results[0]): STAYS,
            consumer(lambda op, producer: producer.next is op): STAYS,
        },
        equivalent={"A block equals only itself.": ["if producer is None or producer.block != op.block:"]},
    ),
]
