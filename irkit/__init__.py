"""A small MLIR, for learning how compilers fold casts."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "DYNAMIC",
    "Diagnostic",
    "Rules",
    "Trace",
    "declined",
    "parse",
    "parse_type",
    "print_ir",
    "run_passes",
    "verify",
]

if TYPE_CHECKING:
    from irkit.ir import DYNAMIC, Diagnostic, Rules, parse, parse_type, print_ir, verify
    from irkit.passes import Trace, declined, run_passes
else:

    def __getattr__(name: str) -> object:
        """Each layer loads on first use, so that a command starts with only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'irkit' has no attribute '{name}'")
        layer = "passes" if name in ("Trace", "declined", "run_passes") else "ir"
        return getattr(import_module(f"irkit.{layer}"), name)
