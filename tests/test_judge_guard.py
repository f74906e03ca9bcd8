"""Whatever a learner's function does, it gets a verdict with its own line, and the kernel goes on."""

import linecache
import sys
import tracemalloc

import pytest

from irkit import parse
from irkit.bugs import EXERCISES
from irkit.ir import DEFAULT_RULES
from irkit.judge.compare import check_passes
from irkit.judge.exercise import limits
from irkit.judge.exercise.guard import AnswerError, Guard
from irkit.passes import APPLIED, Rewriter, declined

EXERCISE = EXERCISES["transpose-cast"]


def cell(body):
    """A rule whose body starts on line 2 of a notebook cell."""
    source, name = "def rule(op, rewriter):\n" + "".join(f"    {line}\n" for line in body), "<cell>"
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    namespace = {"declined": declined, "APPLIED": APPLIED}
    exec(compile(source, name, "exec"), namespace)
    return namespace["rule"]


@pytest.mark.parametrize(
    ("body", "said", "line"),
    [
        (["x = 1", "op.nothing", "x = 2"], "raised AttributeError", 3),
        (["raise SystemExit"], "raised SystemExit", 2),
        (["return rule(op, rewriter)"], "RecursionError", 2),
        (["return rewriter.erase(op)"], "its result is used", 2),
        (["x = 1", "return 'yes'"], "returned 'yes'", 3),
        (["x = 1"], "returned None", 2),
        (["x = 1", "while True:", "    x += 1"], "still running", 3),
        (["while True: pass"], "still running", 2),
        (["while True:", "    try:", "        for x in 'ab': pass", "    except: pass"], "still running", 2),
        (["try:", "    while True: pass", "finally:", "    while True: pass"], "still running", 3),
        (["s = 'x'", "while True: s += s"], "MB of memory", 3),
        (["s = [0]", "while True:", "    try: s += s", "    except: pass"], "MB of memory", 4),
        (["s = []", "while True:", "    s.append(bytes(10**6))"], "MB of memory", 4),
        (["while True: print(op)"], "printed more than", 2),
        (["import sys", "while True:", "    sys.stderr.write('x' * 999)"], "printed more than", 4),
        (["import itertools, statistics", "statistics.fmean(x for x in itertools.count())"], "still running", 3),
        (["op.operands.pop()", "return APPLIED"], "damaged the IR", 2),
        (["x = 1", "return APPLIED"], "never ends", 3),
        (["rewriter.set_operand(op, 0, op.source)", "return declined('')"], "changed the IR and then declined", 3),
        (["op.operands[0] = op.result", "x = 1", "return APPLIED"], "damaged the IR", 2),
        (["op.next = op", "return APPLIED"], "damaged the IR", 2),
        (["x = 1", "return rewriter.replace(op, op.with_operands(op.operands).result)"], "not defined by any op", 3),
    ],
)
def test_a_rule_that_misbehaves_is_shown_its_own_line(body, said, line):
    tracer, verdict = sys.gettrace(), EXERCISE.judge(cell(body))
    assert said in verdict.failure.message
    assert verdict.failure.line == f"line {line}: {body[line - 2].strip()}"
    assert sys.gettrace() is tracer and not tracemalloc.is_tracing()
    assert check_passes(verdict.failure.program, verdict.failure.flags, verdict.rules).failure


def test_an_interrupt_passes_through_and_breaks_nothing():
    tracer = sys.gettrace()
    with pytest.raises(KeyboardInterrupt):
        EXERCISE.judge(cell(["raise KeyboardInterrupt"]))
    assert sys.gettrace() is tracer
    assert EXERCISE.judge(EXERCISE.solution).passed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be asked to refuse it")
def test_one_huge_allocation_is_refused():
    failure = EXERCISE.judge(cell(["x = bytes(10**9)"])).failure
    assert "far more memory" in failure.message and failure.line == "line 2: x = bytes(10**9)"


def test_slow_steps_meet_the_clock(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.05)
    verdict = EXERCISE.judge(cell(["import time", "while True: time.sleep(0.01)"]))
    assert "seconds" in verdict.failure.message


def test_memory_that_piles_up_over_many_calls_is_counted():
    pile = []
    verdict = EXERCISE.judge(lambda op, rewriter: pile.append(bytes(10**7)) or declined("no"))
    assert "piled up" in verdict.failure.message and len(pile) < 20


def test_a_helper_from_another_file_is_followed():
    helper = cell(["while True: pass"])
    assert "still running" in EXERCISE.judge(lambda op, rewriter: helper(op, rewriter)).failure.message


def test_what_an_answer_prints_is_shown_once(capsys):
    verdict = EXERCISE.judge(cell(["print('saw', op.name)", "return declined('')"]))
    assert verdict.passed and set(verdict.printed.splitlines()) == {"saw memref.transpose"}
    flood = EXERCISE.judge(cell(["while True: print('again')"])).printed
    assert flood.count("again") == 12 and flood.endswith("more lines")
    assert capsys.readouterr() == ("", "")


LOOP = """\
func.func @f(%a: tensor<2xf32>, %n: index, %c: i1) -> (tensor<2xf32>, index) {
  %last, %count = scf.for %i = %n to %n step %n iter_args(%t = %a, %k = %n) -> (tensor<2xf32>, index) {
    %inside = tensor.cast %a : tensor<2xf32> to tensor<2xf32>
    %part = tensor.extract_slice %t[%i] [%k] [1] : tensor<2xf32> to tensor<?xf32>
    %new = tensor.insert_slice %part into %inside[%i] [%k] [1] : tensor<?xf32> into tensor<2xf32>
    scf.yield %new, %i : tensor<2xf32>, index
  }
  %after = tensor.cast %last : tensor<2xf32> to tensor<2xf32>
  return %after, %count : tensor<2xf32>, index
}"""


def apply(rule, name):
    module = parse(LOOP)
    values = {result.name: result for op in module.walk() for result in op.results}
    op = values[name].owner
    Rewriter(DEFAULT_RULES).apply(Guard(lambda op, rewriter: rule(op, rewriter, values)), op, "fold")
    return module


@pytest.mark.parametrize("name", ["inside", "after"])
def test_a_right_fold_in_or_beside_a_region_does_no_damage(name):
    module = apply(lambda op, rewriter, values: rewriter.replace(op, op.source), name)
    assert repr(module).count("tensor.cast") == 1


@pytest.mark.parametrize(("name", "value"), [("after", "new"), ("inside", "last"), ("inside", "new")])
def test_a_value_that_the_op_cannot_see_is_damage(name, value):
    with pytest.raises(AnswerError, match="not defined by any op above it"):
        apply(lambda op, rewriter, values: rewriter.set_operand(op, 0, values[value]), name)
