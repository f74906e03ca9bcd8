"""A small MLIR, for learning how compilers fold casts."""

from importlib import import_module
from typing import TYPE_CHECKING

from irkit import dialects
from irkit.ir import DYNAMIC, Diagnostic, Rules, parse, parse_type, print_ir, verify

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
    from irkit.passes import Trace, declined, run_passes
else:

    def __getattr__(name: str) -> object:
        """The passes load on first use, so that `irkit-opt` starts sooner when it runs none."""
        if name not in __all__:
            raise AttributeError(f"module 'irkit' has no attribute '{name}'")
        return getattr(import_module("irkit.passes"), name)
