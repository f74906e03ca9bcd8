"""Pipelines: which passes to run with which options, spelled as for `mlir-opt`."""

import re
import shlex
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from irkit.ir import Diagnostic, commas

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


BUFFERIZE_OPTIONS = {
    "bufferize-function-boundaries": list(BOOLEANS),
    "function-boundary-type-conversion": ["infer-layout-map", "fully-dynamic-layout-map", "identity-layout-map"],
    "test-analysis-only": list(BOOLEANS),
}


class Pass(NamedTuple):
    module: str  # Where its function is. It loads when it first runs.
    function: str
    options: Mapping[str, Sequence[str]]  # With the values that each may have.

    @property
    def run(self) -> Any:
        return getattr(import_module(f"irkit.passes.{self.module}"), self.function)


PASSES = {
    "canonicalize": Pass("canonicalize", "canonicalize", {"test-convergence": list(BOOLEANS)}),
    "eliminate-empty-tensors": Pass("empty_tensors", "eliminate_empty_tensors", {}),
    "empty-tensor-to-alloc-tensor": Pass("empty_tensors", "empty_tensor_to_alloc_tensor", {}),
    "one-shot-bufferize": Pass("buffers.bufferize", "one_shot_bufferize", BUFFERIZE_OPTIONS),
}


class PipelineError(Diagnostic):
    """The pipeline names a pass or an option that does not exist."""


class Stage(NamedTuple):
    """One pass, with its options as keyword arguments."""

    name: str
    options: dict[str, str | bool]


Pipeline = str | Sequence[str]


def parse_pipeline(pipeline: Pipeline) -> list[Stage]:
    """Read flags, as in `--a --b="x y=1"`, or a textual pipeline, as in `builtin.module(a, b{x y=1})` or `a, b`."""
    if isinstance(pipeline, str):
        try:
            pipeline = shlex.split(pipeline) if pipeline.lstrip().startswith("-") else [pipeline]
        except ValueError as error:
            raise PipelineError(f"cannot read the flags {pipeline!r}: {error}") from None
    stages = []
    for item in pipeline:
        name, _, options = item.lstrip("-").partition("=")
        if not item.startswith("-") or name == "pass-pipeline":
            stages += _parse_text(options if item.startswith("-") else item)
        else:
            stages.append(_stage(name, options))
    return stages


def _parse_text(text: str) -> list[Stage]:
    """Each pass treats functions one by one, so nesting it under `func.func(...)` changes nothing."""
    flat, anchors = re.subn(r"\b(?:builtin\.module|func\.func|any)\s*\(", ",", text)
    if flat.count(")") != anchors or text.find(")") < text.find("("):
        raise PipelineError(f"cannot read the pipeline {text!r}: its parentheses do not pair up")
    stages = []
    for item in filter(None, map(str.strip, flat.replace(")", ",").split(","))):
        if not (found := re.fullmatch(r"([\w-]+)\s*(?:\{(.*)\})?", item, re.DOTALL)):
            raise PipelineError(f"cannot read {item!r} in the pipeline: expected `pass` or `pass{{options}}`")
        stages.append(_stage(found[1], found[2] or ""))
    return stages


def _stage(name: str, text: str) -> Stage:
    if name not in PASSES:
        raise PipelineError(f"unknown pass '{name}'; the passes are: {commas(PASSES)}")
    known, options = PASSES[name].options, {}
    for option in text.split():
        key, has_value, value = option.partition("=")
        if key not in known:
            valid = f"its options are: {commas(known)}" if known else "it has no options"
            raise PipelineError(f"unknown option '{key}' of {name}; {valid}")
        if (value := value if has_value else "true") not in known[key]:
            raise PipelineError(f"the option '{key}' of {name} must be one of: {commas(known[key])}")
        options[key.replace("-", "_")] = BOOLEANS.get(value, value)
    return Stage(name, options)
