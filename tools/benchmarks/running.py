"""Running and checking programs, against lowering them with `mlir-opt-22` and running them on `mlir-runner-22`.

The two sides of a row take turns, and each figure is a median of wall times.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import Row, saved, script, wall_time
from benchmarks.scaling import costs, growth
from irkit.cli.check import INPUTS
from irkit.ir import Diagnostic, FloatType, ModuleOp, RankedTensorType, RankedType, commas, parse, print_ir
from irkit.judge.compare import check_pair
from irkit.judge.interpreter import example_inputs, run
from irkit.judge.walk import entry_point

RIGHT = Path(__file__).parents[3] / "shared" / "real" / "right.jsonl"
LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]

SMALL_PAIRS = {
    "a cast before a matmul": """
func.func @f(%a: tensor<?x4xf32>, %b: tensor<4x3xf32>, %c: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %loose = tensor.cast %b : tensor<4x3xf32> to tensor<?x3xf32>
  %y = linalg.matmul ins(%a, %loose : tensor<?x4xf32>, tensor<?x3xf32>) outs(%c : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}""",
    "scalars in bf16": """func.func @f(%x: bf16, %y: bf16) -> bf16 {
  %one = arith.constant 1.0 : bf16
  %same = arith.mulf %x, %one : bf16
  %sum = arith.addf %same, %y : bf16
  return %sum : bf16
}""",
}

M, V, TILE = "tensor<256x256xf32>", "tensor<256xf32>", "tensor<32x32xf32>"
BIAS_AND_RELU = f"""
  %y = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} ins(%bias : {V}) outs(%product : {M}) {{
  ^bb0(%b: f32, %p: f32):
    %sum = arith.addf %p, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  }} -> {M}"""
LAYERS = {
    "as named ops": f"""
  %product = linalg.matmul ins(%x, %w : {M}, {M}) outs(%zeros : {M}) -> {M}
  %rows = linalg.broadcast ins(%bias : {V}) outs(%blank : {M}) dimensions = [0]
  %sum = linalg.add ins(%product, %rows : {M}, {M}) outs(%blank : {M}) -> {M}
  %y = linalg.max ins(%sum, %zeros : {M}, {M}) outs(%blank : {M}) -> {M}""",
    "as `linalg.generic`": f"""
  %product = linalg.generic {{iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}}
      ins(%x, %w : {M}, {M}) outs(%zeros : {M}) {{
  ^bb0(%a: f32, %b: f32, %total: f32):
    %term = arith.mulf %a, %b : f32
    %sum = arith.addf %total, %term : f32
    linalg.yield %sum : f32
  }} -> {M}{BIAS_AND_RELU}""",
    "in 64 tiles of 32x32": f"""
  %product = scf.for %i = %c0 to %c256 step %c32 iter_args(%outer = %zeros) -> {M} {{
    %strip = scf.for %j = %c0 to %c256 step %c32 iter_args(%inner = %outer) -> {M} {{
      %a = tensor.extract_slice %x[%i, 0] [32, 256] [1, 1] : {M} to tensor<32x256xf32>
      %b = tensor.extract_slice %w[0, %j] [256, 32] [1, 1] : {M} to tensor<256x32xf32>
      %c = tensor.extract_slice %inner[%i, %j] [32, 32] [1, 1] : {M} to {TILE}
      %tile = linalg.matmul ins(%a, %b : tensor<32x256xf32>, tensor<256x32xf32>) outs(%c : {TILE}) -> {TILE}
      %next = tensor.insert_slice %tile into %inner[%i, %j] [32, 32] [1, 1] : {TILE} into {M}
      scf.yield %next : {M}
    }}
    scf.yield %strip : {M}
  }}{BIAS_AND_RELU}""",
    "in 512 tiles of 32x32x32": f"""
  %product = scf.for %i = %c0 to %c256 step %c32 iter_args(%outer = %zeros) -> {M} {{
    %strip = scf.for %j = %c0 to %c256 step %c32 iter_args(%middle = %outer) -> {M} {{
      %block = scf.for %k = %c0 to %c256 step %c32 iter_args(%inner = %middle) -> {M} {{
        %a = tensor.extract_slice %x[%i, %k] [32, 32] [1, 1] : {M} to {TILE}
        %b = tensor.extract_slice %w[%k, %j] [32, 32] [1, 1] : {M} to {TILE}
        %c = tensor.extract_slice %inner[%i, %j] [32, 32] [1, 1] : {M} to {TILE}
        %tile = linalg.matmul ins(%a, %b : {TILE}, {TILE}) outs(%c : {TILE}) -> {TILE}
        %next = tensor.insert_slice %tile into %inner[%i, %j] [32, 32] [1, 1] : {TILE} into {M}
        scf.yield %next : {M}
      }}
      scf.yield %block : {M}
    }}
    scf.yield %strip : {M}
  }}{BIAS_AND_RELU}""",
}


def layer(body: str) -> str:
    indices = "".join(f"  %c{n} = arith.constant {n} : index\n" for n in (0, 32, 256))
    return f"""func.func @layer(%x: {M}, %w: {M}, %bias: {V}) -> {M} {{
{indices}  %zero = arith.constant 0.0 : f32
  %blank = tensor.empty() : {M}
  %zeros = linalg.fill ins(%zero : f32) outs(%blank : {M}) -> {M}{body}
  return %y : {M}
}}"""


def chain(ops: int) -> str:
    """Casts and sums, on a size that the search for inputs has to find."""
    lines = ["func.func @f(%v0: tensor<?xf32>) -> tensor<?xf32> {"]
    for n in range(ops // 3):
        lines += [
            f"%exact{n} = tensor.cast %v{n} : tensor<?xf32> to tensor<7xf32>",
            f"%sum{n} = arith.subf %exact{n}, %exact{n} : tensor<7xf32>",
            f"%v{n + 1} = tensor.cast %sum{n} : tensor<7xf32> to tensor<?xf32>",
        ]
    return "\n".join([*lines, f"return %v{ops // 3} : tensor<?xf32>", "}"])


def inserting(trips: int) -> str:
    """A loop that fills a tensor, one element on each trip."""
    type = f"tensor<{trips}xf32>"
    return f"""func.func @f(%t: {type}, %x: f32) -> {type} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant {trips} : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%old = %t) -> {type} {{
    %new = tensor.insert %x into %old[%i] : {type}
    scf.yield %new : {type}
  }}
  return %y : {type}
}}"""


def with_caller(module: ModuleOp) -> str:
    """The program, and an entry point that calls it once on new arrays and small numbers."""
    function, lines = entry_point(module, None), []
    for n, (type, example) in enumerate(zip(function.type.inputs, example_inputs(module), strict=True)):
        if not isinstance(type, RankedType):
            lines.append(f"%a{n} = arith.constant {1.0 if isinstance(type, FloatType) else 1} : {type}")
            continue
        kind, make = ("tensor", "empty") if isinstance(type, RankedTensorType) else ("memref", "alloc")
        exact = f"{kind}<{''.join(f'{size}x' for size in np.shape(example))}{type.element_type}>"
        lines += [f"%new{n} = {kind}.{make}() : {exact}", f"%a{n} = {kind}.cast %new{n} : {exact} to {type}"]
    names = commas(f"%a{n}" for n in range(len(function.type.inputs)))
    lines.append(f"func.call @{function.sym_name}({names}) : {function.type}")
    caller = ["func.func @benchmark() {", *lines, "return", "}", "}"]
    return "\n".join([print_ir(module).rstrip().removesuffix("}"), *caller])


def lower_and_run(program: str) -> None:
    library = next(
        Path(shutil.which("mlir-runner-22") or "").resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*")
    )
    runner = ["mlir-runner-22", "-e", "benchmark", "--entry-point-result=void", f"--shared-libs={library}"]
    for command in (["mlir-opt-22", *LOWERING], runner):
        program = subprocess.run(command, input=program, capture_output=True, text=True, check=True).stdout


def timed(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def faster(what: str, times: list[tuple[float, float]]) -> Row:
    ours, theirs = map(median, zip(*times, strict=True))
    measured = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms: {theirs / ours:.1f}x faster"
    return Row(what, measured, "2x faster", theirs >= 2 * ours)


def start_up() -> Iterator[Row]:
    for name, program in SMALL_PAIRS.items():
        after = subprocess.run([script("irkit-opt"), "--canonicalize"], input=program, capture_output=True, text=True)
        commands = (
            [script("irkit"), "check", saved(program), saved(after.stdout)],
            [sys.executable, "-c", "import numpy"],
        )
        times = [[wall_time(command) for command in commands] for _ in range(12)][1:]  # The first caches bytecode.
        ours, numpy = map(median, zip(*times, strict=True))
        measured = f"{ours * 1000:.0f} ms against {numpy * 1000:.0f} ms: {ours / numpy:.1f}x"
        yield Row(f"`irkit check`, whole process: {name}", measured, "At most 3x `import numpy`", ours <= 3 * numpy)


def right_rewrites() -> Row:
    times = []
    for line in RIGHT.read_text().splitlines()[::8]:
        try:
            pair = [parse(json.loads(line)[side]) for side in ("before", "after")]
            theirs = sum(timed(lower_and_run, program) for program in [with_caller(module) for module in pair])
        except (Diagnostic, subprocess.CalledProcessError):
            continue
        times.append((timed(check_pair, *pair, INPUTS), theirs))
    return faster(f"`check_pair`, all its inputs, on {len(times)} right rewrites of others' programs", times)


def layers() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    arguments = [rng.normal(size=shape).astype(np.float32) for shape in ((256, 256), (256, 256), 256)]
    for name, body in LAYERS.items():
        text = layer(body)
        program = with_caller(parse(text))
        times = [(timed(run, text, arguments), timed(lower_and_run, program)) for _ in range(7)]
        yield faster(f"A 256x256 matmul, bias and ReLU, {name}", times)


def at_ten_times_the_size() -> Iterator[Row]:
    for name, write, usual in (("ops", chain, 300), ("trips that each insert an element", inserting, 500)):
        modules = [parse(write(size)) for size in (usual, 10 * usual)]
        jobs = {
            "Run": [partial(run, module, example_inputs(module)) for module in modules],
            "Check on 8 inputs": [partial(check_pair, module, module) for module in modules],
        }
        for job, works in jobs.items():
            yield growth(f"{job}: {10 * usual:,} {name}, against {usual}", *costs(*works), limit=15)


def rows() -> Iterator[Row]:
    yield from start_up()
    if shutil.which("mlir-runner-22") and shutil.which("mlir-opt-22"):
        if RIGHT.exists():
            yield right_rewrites()
        yield from layers()
    yield from at_ten_times_the_size()
