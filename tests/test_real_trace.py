"""Stepping through a real compiler, and replaying a recording."""

import json
from itertools import pairwise
from random import Random

import pytest
from real_cases import CONVERTING, FOLD_AFTER_PATTERN, SLICE, STRIDED_PAD, among_others, each_compiler, needs

from irkit.ir import Diagnostic, VerificationError, parse, print_ir
from irkit.judge.laws import Law
from irkit.passes import PassError
from irkit.real import processes
from irkit.real.compilers import choose_compiler
from irkit.real.identity import essence
from irkit.real.log import Stop, read_log, short_name
from irkit.real.steps import first_broken
from irkit.real.trace import RealTrace


def by_name(module):
    return {op.result.name: op for op in module.walk() if op.results}


def story(trace):
    return [
        (step.attempt.kind, short_name(step.attempt.rule).partition("<")[0] * bool(step.attempt.rule)) for step in trace
    ]


@each_compiler
def test_a_step_is_one_pattern_or_some_folds(compiler):
    trace = RealTrace(SLICE, "--canonicalize", compiler)
    assert story(trace) == [
        ("pattern", "OpWithOffsetSizesAndStridesConstantArgumentFolder"),
        ("dead code", ""),
        ("pattern", "ExtractSliceOpCastFolder"),
        ("dead code", ""),
    ]
    assert trace[2].attempt.rule == "(anonymous namespace)::ExtractSliceOpCastFolder"
    assert [step.attempt.op_label for step in trace][::3] == ["%part (tensor.extract_slice)", "%vague (tensor.cast)"]
    assert all(earlier.after is later.before for earlier, later in pairwise(trace))
    assert essence(trace.after) == essence(choose_compiler(compiler).compile(SLICE, ["--canonicalize"]).module)
    assert trace.changed and trace.report.passed and trace.error is None and first_broken(trace) is None


@each_compiler
def test_ops_keep_their_ids_names_and_lines(compiler):
    trace = RealTrace(among_others(SLICE, 2), "--canonicalize", compiler)
    sums = [(op.id, op.result.name, op.location.line) for op in trace.before.walk() if op.name == "arith.addi"]
    assert [line for _, _, line in sums] == [5, 12, 19]
    for step in trace:
        assert [
            (op.id, op.result.name, op.location.line) for op in step.after.walk() if op.name == "arith.addi"
        ] == sums
        touched = [op for op in step.before.walk() if op.id in step.erased | step.changed]
        assert step.attempt.kind != "pattern" or len({op.parent for op in touched}) == 1
    first = trace[0]
    assert (len(first.erased), len(first.created), first.changed) == (1, 2, {sums[0][0]})


@each_compiler
def test_a_fold_that_follows_a_pattern_is_a_step_of_its_own(compiler):
    trace = RealTrace(FOLD_AFTER_PATTERN, "--canonicalize", compiler)
    _, pattern, fold = trace
    assert (pattern.attempt.kind, fold.attempt.kind, fold.attempt.rule) == ("pattern", "fold", "")
    assert "rows" in by_name(pattern.after) and "rows" not in by_name(fold.after)
    assert first_broken(trace) == 2


@each_compiler
def test_a_pass_with_no_patterns_to_step_is_one_step(compiler):
    flags = "builtin.module(func.func(convert-elementwise-to-linalg),one-shot-bufferize,func.func(cse))"
    steps = list(RealTrace(SLICE, flags, compiler))
    assert [step.attempt.kind for step in steps[:2]] == ["pass", "pass"]
    assert "ConvertElementwiseToLinalg" in steps[0].caption and "OneShotBufferize" in repr(steps[1])


@each_compiler
def test_patterns_are_told_from_folds_in_a_pipeline_on_functions(compiler):
    kinds = [kind for kind, _ in story(RealTrace(among_others(SLICE, 1), "func.func(canonicalize)", compiler))]
    assert kinds == ["pattern", "dead code"] * 4


@each_compiler
def test_outside_the_canonicalizer_a_step_says_that_it_may_hold_folds(compiler):
    steps = list(RealTrace(STRIDED_PAD, "--linalg-generalize-named-ops", compiler))
    assert [step.attempt.kind for step in steps] == ["pattern and folds"]
    assert "Folds may have followed" in steps[0].caption


@each_compiler
def test_invalid_ir_is_shown_with_the_compilers_words(compiler):
    trace = RealTrace(CONVERTING, "--canonicalize --cse", compiler)
    assert isinstance(trace.error, VerificationError) and trace.report.failure.law is Law.VERIFIES
    step = trace[first_broken(trace)]
    assert "FoldFillWithCopy" in step.attempt.rule and "fill value type" in step.error.message
    assert step.error.op_id in step.created and step.error.location.line == 3


@each_compiler
def test_a_refusal_is_not_a_broken_law(compiler):
    program = 'func.func @f(%t: tensor<2xf32>) {\n"my.op"(%t) : (tensor<2xf32>) -> ()\nreturn\n}'
    trace = RealTrace(program, "--allow-unregistered-dialect --one-shot-bufferize", compiler)
    assert isinstance(trace.error, PassError) and "not bufferized" in trace.report.undecided


@each_compiler
def test_steps_come_on_demand_and_survive_an_interruption(compiler):
    trace, reports = RealTrace(among_others(SLICE, 1), "--canonicalize", compiler), []
    assert (len(trace), trace.complete) == (0, False)

    def interrupt_often(done, text):
        reports.append(done)
        if len(reports) % 7 == 0:
            raise KeyboardInterrupt

    trace.progress = interrupt_often
    lengths = []
    while not trace.complete:
        try:
            trace.fetch(len(trace))
        except KeyboardInterrupt:
            lengths.append(len(trace))
    assert len(set(lengths)) > 1 and all(0 <= done <= 1 for done in reports)
    assert [kind for kind, _ in story(trace)] == ["pattern", "dead code"] * 4
    assert not trace.fetch(8)


@pytest.fixture(scope="module")
def recorded():
    trace = RealTrace(among_others(CONVERTING, 1), "--canonicalize", "mlir-opt-22")
    return trace, trace.dumps()


@needs("mlir-opt-22")
def test_a_recording_replays_with_no_compiler(recorded, tmp_path, monkeypatch):
    live, _ = recorded
    live.save(tmp_path / "trace.json")
    monkeypatch.setattr(processes, "run", None)
    replay = RealTrace.load(tmp_path / "trace.json")
    assert replay.is_recording and replay.label.startswith("a recording of mlir-opt-22 (LLVM 22.")
    assert not live.is_recording and replay.complete and first_broken(replay) == first_broken(live) == 0

    def shown(step):
        return repr(step), print_ir(step.after, keep_names=True), len(step.created), str(step.error)

    assert list(map(shown, replay)) == list(map(shown, live))


@needs("mlir-opt-22")
@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"format": "notebook"}, "not a recording"),
        ({"changes": [{}]}, "not a recording"),
        ({"flags": [1]}, "not a recording"),
        ({"start": {"text": "%", "trouble": None, "said": "", "place": ""}}, "expected"),
    ],
)
def test_a_damaged_recording_is_refused(recorded, damage, said):
    with pytest.raises(Diagnostic, match=said):
        RealTrace.loads(json.dumps(json.loads(recorded[1]) | damage))


@pytest.mark.parametrize("text", ["", "[]", "7", "{}", "[" * 100_000, b"\xff\xfe\x00"], ids=range(6))
def test_other_files_are_not_recordings(text):
    with pytest.raises(Diagnostic, match="not a recording"):
        RealTrace.loads(text)


def test_essence_ignores_names_and_the_order_of_constants_but_not_wiring():
    def program(first, second, operands):
        body = f"{first}\n{second}\n%r = arith.subi {operands} : i8\nreturn %r : i8"
        return essence(parse(f"func.func @f() -> i8 {{\n{body}\n}}"))

    one, two = "%a = arith.constant 1 : i8", "%b = arith.constant 2 : i8"
    assert program(one, two, "%a, %b") == program(two, one, "%a, %b") != program(one, two, "%b, %a")


BEGINS, DONE = "[thread opt] begins (no breakpoint) Action ", "[thread opt] completed `x`"
NAME = "mlir::Set::add(Result (*)(Op), Foo<(anonymous namespace)::Bar>)::FnPattern"
LOG = [
    f"{BEGINS}`pass-execution` running `Canonicalizer` on Operation `builtin.module` (module {{...}})`",
    f"{BEGINS}GreedyPatternRewriteIteration(1) (Region #0 for op module {{...}})`",
    f"{BEGINS}`apply-pattern pattern: {NAME} (%0:2 = scf.if %c -> (i1, i1) {{...}})`",
    *[DONE] * 3,
    f"{BEGINS}`pass-execution` running `Convert` on Operation `builtin.module` (module {{...}})`",
    f"{BEGINS}`apply-pattern pattern: Lower (memref.dealloc %0 : memref<f32>)`",
    *[DONE] * 2,
]


def test_the_log_gives_each_stop_with_the_counts_before_it():
    assert read_log("\n".join(["noise", *LOG])) == [
        Stop(0, 0, "Canonicalizer", is_outermost=True),
        Stop(1, 0, "Canonicalizer", NAME, "scf.if"),
        Stop(1, 1, "Convert", is_outermost=True),
        Stop(2, 2, "(not logged)"),
    ]


def test_any_damage_to_a_log_still_gives_stops_in_order_with_printable_names():
    rng = Random(0)
    junk = [
        "(",
        ")",
        "<",
        ">",
        "`",
        " (",
        "\n",
        "\x1b[2J",
        "\x00",
        "\ufffd",
        "%" * 5000,
        "(" * 5000,
        DONE + "\n",
        BEGINS,
    ]
    for _ in range(1500):
        text = "\n".join(rng.choices(LOG, k=12) if rng.random() < 0.3 else LOG)
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *junk]) + text[at + rng.choice((0, 1, 30, 300)) :]
        stops = read_log(text)
        counts = [stop.passes_before + stop.tries_before for stop in stops]
        assert counts == sorted(set(counts))
        assert all(f"{stop.pass_name}{stop.pattern}{stop.op_name}".isprintable() for stop in stops)
        assert all(short_name(stop.pattern) for stop in stops if stop.pattern is not None)
