"""Running many functions at once as compiled code: lowered by MLIR 22, and run by its JIT."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

from irkit.ir import FloatType, RankedType, ShapedType, TensorType, commas, index, print_ir
from irkit.judge.elements import format_of
from irkit.judge.memory import View, contents_of

RUNNER, OPT = shutil.which("mlir-runner-22"), shutil.which("mlir-opt-22")
LOWERING = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-math-to-funcs",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-scf-to-cf",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def shaped(kind, sizes, element, layout=""):
    return f"{kind}<{''.join(f'{size}x' for size in sizes)}{element}{layout}>"


def any_layout(rank):
    return f", strided<[{commas('?' * rank)}], offset: ?>"


def literal(values, element):
    if isinstance(element, FloatType):
        return [f"0x{bits:X}" for bits in format_of(element).to_bits(np.ravel(values))]
    return [str(int(value)) for value in np.ravel(values)]


class Caller:
    """A function that builds arguments, makes one call, and prints the bits of each element that the call leaves."""

    def __init__(self):
        self.lines = []

    def add(self, op):
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def indices(self, numbers):
        return commas(self.add(f"arith.constant {int(number)} : index") for number in numbers)

    def constant(self, values, element):
        type = shaped("tensor", [values.size], element)
        items = f"[{commas(literal(values, element))}]" if values.size else ""
        return self.add(f"arith.constant dense<{items}> : {type}"), type

    def buffer(self, values, element):
        (constant, type), flat = self.constant(values, element), shaped("memref", [values.size], element)
        buffer = self.add(f"memref.alloc() : {flat}")
        self.lines.append(
            f"bufferization.materialize_in_destination {constant} in writable {buffer} : ({type}, {flat}) -> ()"
        )
        return buffer, flat

    def argument(self, datum, type):
        if not isinstance(datum, View):
            return self.add(f"arith.constant {literal(contents_of(datum).values, type)[0]} : {type}")
        (sizes, strides, offset), element = datum.geometry, type.element_type
        assert datum.buffer.start == datum.base == 0
        buffer, flat = self.buffer(datum.buffer.slots.values, element)
        loose = shaped("memref", "?" * len(sizes), element, any_layout(len(sizes)))
        layout = (
            f"offset: [{self.indices([offset])}], sizes: [{self.indices(sizes)}], strides: [{self.indices(strides)}]"
        )
        view = self.add(f"memref.reinterpret_cast {buffer} to {layout} : {flat} to {loose}")
        if not isinstance(type, TensorType):
            return self.add(f"memref.cast {view} : {loose} to {type}")
        unsized = shaped("tensor", "?" * len(sizes), element)
        tensor = self.add(f"bufferization.to_tensor {view} restrict : {loose} to {unsized}")
        return self.add(f"tensor.cast {tensor} : {unsized} to {type}")

    def print(self, name, shape, type):
        element, kind = getattr(type, "element_type", type), str(type).partition("<")[0]
        if isinstance(type, ShapedType) and not isinstance(type, RankedType):
            ranked = shaped(kind, "?" * len(shape), element, any_layout(len(shape)) if kind == "memref" else "")
            name, type = self.add(f"{kind}.cast {name} : {type} to {ranked}"), ranked
        at = []
        for dim in range(len(shape)):
            size = self.add(f"{kind}.dim {name}, {self.indices([dim])} : {type}")
            zero, one = self.indices([0]), self.indices([1])
            at.append(f"%i{len(self.lines)}")
            self.lines.append(f"scf.for {at[-1]} = {zero} to {size} step {one} {{")
        read = {"tensor": "tensor.extract", "memref": "memref.load"}.get(kind)
        value, width = self.add(f"{read} {name}[{commas(at)}] : {type}") if read else name, format_of(element).width
        value = self.add(f"arith.{'index_cast' if element == index else 'bitcast'} {value} : {element} to i{width}")
        value = self.add(f"arith.extui {value} : i{width} to i64") if width < 64 else value
        self.lines += [f"func.call @printU64({value}) : (i64) -> ()", "func.call @printComma() : () -> ()"]
        self.lines += [*"}" * len(shape), "func.call @printNewline() : () -> ()"]


class Batch:
    def __init__(self):
        self.functions, self.callers, self.expected = [], [], []

    def add(self, label, function, arguments, run):
        """`run` is irkit's, on the same arguments. Symbols get a number, so that many modules can be joined."""
        number, caller, type = len(self.callers), Caller(), function.type
        lines = print_ir(function.parent).splitlines()
        body = "\n".join(lines[lines.index("module {") + 1 : -1 - (lines[-1] == "")])
        aliases = dict(line.split(" = ", 1) for line in lines[: lines.index("module {")] if line)
        body = re.sub(r"#\w+", lambda alias: aliases.get(alias[0], alias[0]), body)
        self.functions.append(re.sub(r"@(\w+)", rf"@\1_{number}", body))
        names = [caller.argument(*pair) for pair in zip(arguments, type.inputs, strict=True)]
        results = f"%r:{len(type.results)} = " if type.results else ""
        caller.lines.append(f"{results}func.call @{function.sym_name}_{number}({commas(names)}) : {type}")
        left = [(f"%r#{n}", *pair) for n, pair in enumerate(zip(run.results, type.results, strict=True))]
        left += [row for row in zip(names, run.arguments, type.inputs, strict=True) if str(row[2]).startswith("memref")]
        for name, datum, datum_type in left:
            caller.print(name, contents_of(datum).values.shape, datum_type)
            self.expected.append((label, contents_of(datum), format_of(datum_type)))
        self.callers.append("\n".join([f"func.func @call_{number}() {{", *caller.lines, "return", "}"]))

    def run(self):
        """For each value: its label, and the elements that irkit says are defined, as irkit and the JIT have them."""
        program = [f"func.func private @print{name}" for name in ("U64(i64)", "Comma()", "Newline()")]
        program += [*self.functions, *self.callers, "func.func @entry() {"]
        program += [*(f"func.call @call_{n}() : () -> ()" for n in range(len(self.callers))), "return", "}"]
        lowered = subprocess.run([OPT, *LOWERING], input="\n".join(program), capture_output=True, text=True)
        assert not lowered.returncode, lowered.stderr[:2000]
        library = next(Path(RUNNER).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*"))
        command = [RUNNER, "-e", "entry", "--entry-point-result=void", f"--shared-libs={library}"]
        ran = subprocess.run(command, input=lowered.stdout, capture_output=True, text=True, timeout=300)
        assert not ran.returncode, ran.stderr[:2000]
        for (label, (values, defined), format), line in zip(self.expected, ran.stdout.splitlines(), strict=True):
            theirs = format.from_bits(np.array([int(bits) for bits in line.replace(",", " ").split()], np.uint64))
            assert theirs.size == values.size, label
            defined = np.broadcast_to(defined, values.shape).ravel()
            yield label, np.ravel(values)[defined], theirs[defined], format
