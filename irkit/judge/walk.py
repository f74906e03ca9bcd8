"""Stepping through a function and those that it calls."""

from collections.abc import Sequence
from typing import Any

from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.ir import Diagnostic, ModuleOp, Operation, commas
from irkit.judge.geometry import CannotRun

MAX_STEPS = 200_000
MAX_CALL_DEPTH = 100


def defined_functions(module: ModuleOp) -> list[FuncOp]:
    return [op for op in module.body if isinstance(op, FuncOp) and op.body]


def entry_point(module: ModuleOp, name: str | None) -> FuncOp:
    """The function of that name. By default the last one with a body, since callees tend to come first."""
    functions = defined_functions(module)
    chosen = [function for function in functions if name in (None, function.sym_name, f"@{function.sym_name}")]
    if not chosen:
        others = f"; there is {commas(f'@{function.sym_name}' for function in functions)}" if functions else ""
        raise Diagnostic(f"there is no function {f'{name} ' if name else ''}with a body to run{others}")
    return chosen[-1]


class Walker:
    """A subclass says what a value is, and what each op makes of its operands."""

    def __init__(self, module: ModuleOp) -> None:
        self.symbols = module.symbols
        self.steps = 0

    def step(self, op: Operation, operands: list[Any]) -> Any:
        raise NotImplementedError

    def call_outside(self, op: CallOp, callee: FuncOp, operands: list[Any]) -> list[Any]:
        raise NotImplementedError

    def call(self, function: FuncOp, arguments: Sequence[Any], depth: int = 0) -> list[Any]:
        assert function.body
        values = dict(zip(function.body.arguments, arguments, strict=True))
        for op in function.body:
            self.steps += 1
            if self.steps > MAX_STEPS or depth > MAX_CALL_DEPTH:
                limits = f"{MAX_STEPS:,} ops, and calls {MAX_CALL_DEPTH} deep"
                raise CannotRun(f"the run is too long: irkit's limits are {limits}", op.location, op.id)
            operands = [values[operand] for operand in op.operands]
            if isinstance(op, ReturnOp):
                return operands
            if isinstance(op, CallOp) and isinstance(callee := self.symbols[op.callee], FuncOp):
                results = (
                    self.call(callee, operands, depth + 1) if callee.body else self.call_outside(op, callee, operands)
                )
            else:
                results = [self.step(op, operands)]
            values.update(zip(op.results, results, strict=False))
        raise CannotRun(f"@{function.sym_name} does not end in `return`", function.location, function.id)
