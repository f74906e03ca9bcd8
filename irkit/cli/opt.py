"""`irkit-opt`: read MLIR, run passes on it, and print it, as `mlir-opt` does."""

import atexit
import gc
import sys
from functools import partial

from irkit.cli.files import read_source, run_command, write_text
from irkit.cli.opt_flags import Flags, help_text, parse_flags
from irkit.ir import Source, parse, print_ir
from irkit.judge.expectations import MARKER, compile_pieces


def compile_piece(source: Source, flags: Flags) -> str:
    generic = "mlir-print-op-generic" in flags.switches
    module = parse(source, flags.rules, allow_unregistered="allow-unregistered-dialect" in flags.switches)
    for stage in flags.stages:
        from irkit.passes.manager import run_in_place
        from irkit.passes.rewriter import Rewriter

        run_in_place(module, stage, Rewriter(flags.rules))
        if "mlir-print-ir-after-all" in flags.switches:
            print(
                f"// -----// IR Dump After {stage.name} //----- //\n{print_ir(module, generic=generic)}\n",
                file=sys.stderr,
            )
    if "view-op-graph" in flags.switches:
        from irkit.draw.dot import to_dot

        print(to_dot(module), file=sys.stderr)
    return print_ir(module, generic=generic) + "\n"


def compile_file(flags: Flags) -> int:
    outputs, failed = [], False
    for output, errors in compile_pieces(read_source(flags.input), flags.switches, partial(compile_piece, flags=flags)):
        outputs.append(output)
        for problem in errors:
            print(problem, file=sys.stderr)
            failed = True
    if flags.output == "-" or not failed:
        write_text(flags.output, f"{MARKER}\n".join(outputs))
    return int(failed)


def dispatch(words: list[str]) -> int:
    flags = parse_flags(words)
    if "help" in flags.switches:
        print(help_text())
    elif "version" in flags.switches:
        from importlib.metadata import version

        print("irkit-opt", version("irkit"))
    else:
        return compile_file(flags)
    return 0


def main(argv: list[str] | None = None) -> int:
    if argv is None:  # Nearly all of the IR lives until the process ends, so searching it for garbage is wasted.
        gc.disable()
        atexit.register(gc.freeze)
    return run_command("irkit-opt", lambda: dispatch(sys.argv[1:] if argv is None else argv))
