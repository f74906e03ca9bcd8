"""Each rule and each pass, as input and expected text: the cases are in data/. Then what the passes refuse."""

import pytest
from ir_cases import BUFFERIZE, cases, function

from irkit import Trace, parse, print_ir, run_passes
from irkit.passes import PassError, PipelineError, parse_pipeline
from irkit.passes.canonicalize import FOLDS, PATTERNS

RULE_CASES = cases("canonicalize", "loops")
T = "tensor<5xf32>"


def title(case):
    return case.title


@pytest.mark.parametrize("case", RULE_CASES + cases("eliminate", "bufferize"), ids=title)
def test_a_pass_gives_the_expected_text(case):
    assert print_ir(run_passes(case.program, case.flags)) == print_ir(parse(case.expected))


@pytest.mark.parametrize("case", RULE_CASES, ids=title)
def test_the_rule_in_the_title_fires_or_declines(case):
    rule, verdict = case.title.partition(":")[0].split()
    trace = Trace(case.program, case.flags)
    assert (rule in [attempt.rule for attempt in trace.fired]) == (verdict == "fires")
    assert rule in [attempt.rule for attempt in trace.fired + trace.declined]


def test_every_rule_has_a_case():
    rules = {rule.__name__ for table in (FOLDS, PATTERNS) for rules in table.values() for rule in rules}
    assert rules <= {case.title.split()[0] for case in RULE_CASES}


def test_an_unknown_op_stays_and_folds_go_on_around_it():
    program = function(
        f"%x: {T}",
        '"demo.twice"() ({',
        f"  %same = tensor.cast %x : {T} to {T}",
        f'  %unused = "demo.show"(%same) : ({T}) -> i1',
        "}) : () -> ()",
    )
    printed = print_ir(run_passes(parse(program, allow_unregistered=True), "canonicalize"))
    assert '"demo.show"(%arg0)' in printed and "tensor.cast" not in printed


def test_elimination_never_moves_a_load_above_a_store():
    program = function(
        "%x: tensor<9xf32>, %v: f32, %m: memref<index>, %i: index",
        f"%e = tensor.empty() : {T}",
        f"%a = linalg.fill ins(%v : f32) outs(%e : {T}) -> {T}",
        "memref.store %i, %m[] : memref<index>",
        "%at = memref.load %m[] : memref<index>",
        f"%b = tensor.insert_slice %a into %x[%at] [5] [1] : {T} into tensor<9xf32>",
    )
    assert print_ir(run_passes(program, "eliminate-empty-tensors")) == print_ir(parse(program))


@pytest.mark.parametrize(("space", "printed"), [("2", ", 2>"), ('"fast"', ', "fast">'), ("0", ">")])
def test_an_allocation_keeps_its_memory_space(space, printed):
    program = function("", f"%t = bufferization.alloc_tensor() {{memory_space = {space}}} : {T}")
    assert f": memref<5xf32{printed}\n" in print_ir(run_passes(program, [BUFFERIZE]))


@pytest.mark.parametrize(
    ("arguments", "line", "message"),
    [
        (f"%x: {T}", f'"demo.show"(%x) : ({T}) -> ()', "does not know how to bufferize 'demo.show'"),
        ("", f"%c = arith.constant dense<1.0> : {T}", "does not know how to bufferize 'arith.constant'"),
        ("", '%g = "func.constant"() <{value = @f}> : () -> (() -> ())', "bufferize 'func.constant'"),
        ("", "%e = tensor.empty() : tensor<5x!demo.pixel>", "whether a memref can hold '!demo.pixel'"),
        ("", "builtin.module {}", "only the functions of the top module"),
        (
            f"%x: {T}, %y: {T} {{bufferization.writable = false}}",
            f"%r = bufferization.materialize_in_destination %x in %y : ({T}, {T}) -> {T}",
            "would write to read-only buffer",
        ),
    ],
)
def test_bufferization_says_what_it_cannot_do_and_where(arguments, line, message):
    with pytest.raises(PassError, match=message) as caught:
        run_passes(parse(function(arguments, line), allow_unregistered=True), [BUFFERIZE])
    assert caught.value.location.line == 2


@pytest.mark.parametrize(
    "pipeline",
    [
        '--canonicalize -one-shot-bufferize="bufferize-function-boundaries test-analysis-only=0"',
        ["--canonicalize", "--one-shot-bufferize=bufferize-function-boundaries=true test-analysis-only=false"],
        "any(func.func(canonicalize), one-shot-bufferize{bufferize-function-boundaries test-analysis-only=0})",
    ],
)
def test_a_pipeline_has_several_spellings(pipeline):
    options = {"bufferize_function_boundaries": True, "test_analysis_only": False}
    assert parse_pipeline(pipeline) == [("canonicalize", {}), ("one-shot-bufferize", options)]


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("cse", "unknown pass 'cse'; the passes are: canonicalize, "),
        ("eliminate-empty-tensors{top-down}", "it has no options"),
        ("one-shot-bufferize{fast}", "its options are: bufferize-function-boundaries, "),
        ("one-shot-bufferize{function-boundary-type-conversion=x}", "must be one of: infer-layout-map, "),
        ("builtin.module(canonicalize", "parentheses do not pair up"),
        (")any(", "parentheses do not pair up"),
        ('--canonicalize="', "cannot read the flags"),
    ],
)
def test_a_wrong_pipeline_lists_what_is_valid(pipeline, message):
    with pytest.raises(PipelineError, match=message):
        parse_pipeline(pipeline)
