"""Running passes, and verifying what each one leaves."""

from irkit.ir import DEFAULT_RULES, Diagnostic, ModuleOp, Rules, no_full_collections, parse, verify
from irkit.passes.pipeline import PASSES, Pipeline, Stage, parse_pipeline
from irkit.passes.rewriter import Rewriter


class RuleCrash(Diagnostic):
    """A rule raised an exception, which is this one's `__cause__`. A real compiler would have aborted."""


@no_full_collections()
def run_passes(program: ModuleOp | str, pipeline: Pipeline, rules: Rules = DEFAULT_RULES) -> ModuleOp:
    """The program after the passes; the input is left alone. Raises a `Diagnostic` if anything goes wrong."""
    module = parse(program, rules) if isinstance(program, str) else program.clone()
    for stage in parse_pipeline(pipeline):
        run_in_place(module, stage, Rewriter(rules))
    return module


def run_in_place(module: ModuleOp, stage: Stage, rewriter: Rewriter) -> None:
    rewriter.op = module
    try:
        PASSES[stage.name].run(module, rewriter, **stage.options)
        verify(module, rewriter.rules)
    except Diagnostic:
        raise
    except Exception as error:
        rule = f" in {rewriter.rule.__name__}" if rewriter.rule else ""
        message = f"{stage.name} crashed{rule}: {type(error).__name__}: {error}"
        raise RuleCrash(message, rewriter.op.location, rewriter.op.id) from error
