"""The interpreter against compiled code: generated programs, lowered by MLIR 22 and run by its JIT."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from irkit.judge.inputs.conditions import candidates

from irkit.ir import FloatType, RankedType, ShapedType, TensorType, commas, index, parse, print_ir
from irkit.judge.generator import generate
from irkit.judge.inputs.arguments import make_arguments
from irkit.judge.interpreter import Machine
from irkit.judge.memory import View
from irkit.judge.walk import entry_point

RUNNER, OPT = shutil.which("mlir-runner-22"), shutil.which("mlir-opt-22")
pytestmark = pytest.mark.skipif(not (RUNNER and OPT), reason="needs Debian's mlir-22-tools")
LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def bits(values):
    return np.asarray(values).view(f"u{values.itemsize}")


def literal(values, type):
    return [f"0x{n:X}" for n in bits(values).flat] if isinstance(type, FloatType) else list(values.flat)


def shaped(kind, sizes, element, layout=""):
    return f"{kind}<{''.join(f'{size}x' for size in sizes)}{element}{layout}>"


class Harness:
    """A function that builds the arguments, calls @main, and prints the bits of each element that is defined."""

    def __init__(self):
        self.lines, self.expected = [], []

    def add(self, op):
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def indices(self, at):
        return commas(self.add(f"arith.constant {i} : index") for i in at)

    def argument(self, datum, type):
        if not isinstance(datum, View):
            return self.add(f"arith.constant {literal(datum.values, type)[0]} : {type}")
        (sizes, strides, offset), element = datum.geometry, type.element_type
        if isinstance(type, TensorType):
            exact = shaped("tensor", sizes, element)
            items = [self.add(f"arith.constant {n} : {element}") for n in literal(datum.read().values, element)]
            return self.add(
                f"tensor.cast {self.add(f'tensor.from_elements {commas(items)} : {exact}')} : {exact} to {type}"
            )
        flat = shaped("memref", datum.buffer.values.shape, element)
        buffer = self.add(f"memref.alloc() : {flat}")
        for address, number in zip(datum.addresses.flat, literal(datum.read().values, element), strict=True):
            value = self.add(f"arith.constant {number} : {element}")
            self.lines.append(f"memref.store {value}, {buffer}[{self.indices([address])}] : {flat}")
        loose = shaped("memref", "?" * len(sizes), element, f", strided<[{commas('?' * len(sizes))}], offset: ?>")
        layout = (
            f"offset: [{self.indices([offset])}], sizes: [{self.indices(sizes)}], strides: [{self.indices(strides)}]"
        )
        view = self.add(f"memref.reinterpret_cast {buffer} to {layout} : {flat} to {loose}")
        return self.add(f"memref.cast {view} : {loose} to {type}")

    def print(self, name, datum, type):
        values, defined = datum.read() if isinstance(datum, View) else datum
        element, kind = getattr(type, "element_type", type), str(type).partition("<")[0]
        if isinstance(type, ShapedType) and not isinstance(type, RankedType):
            layout = f", strided<[{commas('?' * values.ndim)}], offset: ?>" * (kind == "memref")
            ranked = shaped(kind, "?" * values.ndim, element, layout)
            name, type = self.add(f"{kind}.cast {name} : {type} to {ranked}"), ranked
        for at in map(tuple, np.argwhere(defined)):
            read = {"tensor": "tensor.extract", "memref": "memref.load"}.get(kind)
            value = self.add(f"{read} {name}[{self.indices(at)}] : {type}") if read else name
            width = 8 * values.itemsize
            value = self.add(f"arith.{'index_cast' if element == index else 'bitcast'} {value} : {element} to i{width}")
            value = self.add(f"arith.extui {value} : i{width} to i64") if width < 64 else value
            self.lines += [f"call @printU64({value}) : (i64) -> ()", "call @printNewline() : () -> ()"]
            self.expected.append(int(bits(values)[at]))


def compare_with_runner(seed):
    """How many elements were compared. None, if MLIR 22 cannot compile the program."""
    # The JIT knows nothing of encodings and memory spaces, and cannot link a function that has no body.
    text = re.sub(r', ("packed"|1)>', ">", print_ir(generate(seed)))
    if "private" in text:
        return None
    module, harness = parse(text), Harness()
    main = entry_point(module, "main")
    inputs, outputs = main.type.inputs, main.type.results
    arguments = make_arguments(inputs, next(candidates(module, main, 30)).arguments, seed=seed + 1)
    if any(isinstance(argument, View) and 0 in argument.geometry.sizes for argument in arguments):
        return None
    names = [harness.argument(*pair) for pair in zip(arguments, inputs, strict=True)]
    results = Machine(module).execute(main, arguments)
    harness.lines.append(f"%r:{len(outputs)} = " * bool(outputs) + f"call @main({commas(names)}) : {main.type}")
    for number, pair in enumerate(zip(results, outputs, strict=True)):
        harness.print(f"%r#{number}", *pair)
    for name, argument, type in zip(names, arguments, inputs, strict=True):
        if str(type).startswith("memref"):
            harness.print(name, argument, type)
    declarations = ["func.func private @printU64(i64)", "func.func private @printNewline()", "func.func @entry() {"]
    program = "\n".join([text.rstrip().removesuffix("}"), *declarations, *harness.lines, "return", "}", "}"])
    lowered = subprocess.run([OPT, *LOWERING], input=program, capture_output=True, text=True)
    if lowered.returncode:
        return None
    library = next((Path(RUNNER).resolve().parent.parent / "lib").glob("libmlir_c_runner_utils.so*"))
    command = [RUNNER, "-e", "entry", "--entry-point-result=void", f"--shared-libs={library}"]
    printed = subprocess.run(command, input=lowered.stdout, capture_output=True, text=True, check=True).stdout
    assert list(map(int, printed.split())) == harness.expected, text
    return len(harness.expected)


def test_compiled_code_gives_the_same_bits():
    compared = [count for seed in range(40) if (count := compare_with_runner(seed)) is not None]
    assert len(compared) >= 25
    assert sum(compared) >= 300
