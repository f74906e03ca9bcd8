"""A small MLIR, for learning how compilers fold casts."""

from irkit import dialects
from irkit.ir import DYNAMIC, Diagnostic, Rules, parse, parse_type, print_ir, verify
from irkit.passes import Trace, declined, run_passes
