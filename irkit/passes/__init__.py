"""The rewriter and its trace; folds; empty-tensor elimination; bufferization."""

from irkit.passes.greedy import RewriteLoop
from irkit.passes.manager import RuleCrash, run_passes
from irkit.passes.pipeline import PASSES, Pipeline, PipelineError, parse_pipeline
from irkit.passes.rewriter import APPLIED, Outcome, PassError, Rewriter, declined
from irkit.passes.trace import Attempt, Step, Trace
