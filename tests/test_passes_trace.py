"""Seams, the rewriter's guards against a careless rule, and the trace."""

import pytest
from benchmarks.programs import cast_chain

from irkit import Rules, Trace, declined, parse, print_ir, run_passes
from irkit.dialects.tensor import CastOp
from irkit.passes import RewriteLoop, RuleCrash
from irkit.passes.tensor_folds import chained_tensor_cast, fold_identity_cast
from irkit.passes.trace import SNAPSHOT_BUDGET

PROGRAM = """\
func.func @f(%x: tensor<5xf32>) -> tensor<*xf32> {
  %a = tensor.cast %x : tensor<5xf32> to tensor<?xf32>
  %b = tensor.cast %a : tensor<?xf32> to tensor<*xf32>
  return %b : tensor<*xf32>
}
"""


def test_a_trace_says_what_fired_what_it_did_and_what_declined():
    module = parse(PROGRAM)
    _, _, a, b, terminator = module.walk()
    trace = Trace(module, "canonicalize")
    assert repr(trace) == "1. chained_tensor_cast on %b (tensor.cast)\n2. erase_dead_op on %a (tensor.cast)"
    first, second = trace
    (new,) = [op for op in first.after.walk() if op.id in first.created]
    assert repr(new) == "%cast = tensor.cast %x : tensor<5xf32> to tensor<*xf32>"
    assert (first.erased, first.changed, second.erased) == ({b.id}, {terminator.id}, {a.id})
    assert repr(first.declined[0]) == "fold_identity_cast on %a (tensor.cast): the two types differ"
    assert print_ir(first.before) == print_ir(module) == print_ir(parse(PROGRAM))
    assert print_ir(trace[-1].after) == print_ir(trace.after) == print_ir(run_passes(module, "canonicalize"))
    assert trace.error is first.error is None


def test_a_swap_lasts_for_one_run():
    lazy = Rules({chained_tensor_cast: lambda op, rewriter: declined("not today")})
    assert print_ir(run_passes(PROGRAM, "canonicalize", lazy)).count("tensor.cast") == 2
    assert print_ir(run_passes(PROGRAM, "canonicalize")).count("tensor.cast") == 1


def test_the_step_that_breaks_the_program_carries_the_error():
    careless = Rules({fold_identity_cast: lambda op, rewriter: rewriter.replace(op, op.source)})
    trace = Trace(PROGRAM, "canonicalize", careless)
    assert [step.error is None for step in trace] == [True, False]
    assert "type of return operand 0" in trace.error.message


def test_an_invalid_input_is_a_trace_of_no_steps():
    trace = Trace(PROGRAM.replace("?", "7"), "canonicalize")
    assert len(trace) == 0 and "cast incompatible" in trace.error.message


def insert_and_decline(op, rewriter):
    rewriter.insert(CastOp(op.source, op.result.type))
    return declined("second thoughts")


def assign(op, rewriter):
    op.source = op.source


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda op, rewriter: None, "this one returned None"),
        (lambda op, rewriter: 1 / 0, "ZeroDivisionError"),
        (lambda op, rewriter: rewriter.erase(op), "its result is used"),
        (lambda op, rewriter: rewriter.insert(op), "already in the program"),
        (lambda op, rewriter: rewriter.set_operand(op, 0, op), "an operand must be a value, not CastOp"),
        (insert_and_decline, "changed the IR and then declined"),
        (assign, "call rewriter.set_operand"),
    ],
)
def test_a_careless_rule_is_named_with_its_op(rule, message):
    with pytest.raises(RuleCrash, match=f"canonicalize crashed in fold_identity_cast: .*{message}") as caught:
        run_passes(PROGRAM, "canonicalize", Rules({fold_identity_cast: rule}))
    assert caught.value.location.line == 2


def test_a_loop_is_an_error_and_its_trace_is_one_lap():
    again = Rules({fold_identity_cast: lambda op, rewriter: rewriter.replace(op, CastOp(op.source, op.result.type))})
    with pytest.raises(RewriteLoop, match="keep firing: fold_identity_cast"):
        run_passes(PROGRAM, "canonicalize", again)
    trace = Trace(PROGRAM, "canonicalize", again)
    assert isinstance(trace.error, RewriteLoop) and len(trace) == 1


def test_steps_past_the_snapshot_budget_are_fetched_by_running_again():
    trace = Trace(cast_chain(200), "canonicalize")
    edge = SNAPSHOT_BUDGET // len(list(trace.before.walk()))
    assert len(trace) > edge + 2
    for number in (edge, edge + 1):
        after, before = trace[number].after, trace[number + 1].before
        assert print_ir(after, keep_names=True) == print_ir(before, keep_names=True)
    assert print_ir(trace[-1].after) == print_ir(trace.after)
    assert print_ir(trace[0].before) == print_ir(trace.before)
    with pytest.raises(IndexError):
        trace[len(trace)]
