"""Hunting, blaming, tracing and reducing in a real compiler. Times are CPU seconds, the compiler's included.

The released hunt is that of commit 73f6180, which git must have.
"""

import io
import math
import os
import shlex
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from benchmarks import ENVIRONMENT, SCRATCH, Row, saved, script
from irkit.ir import Source
from irkit.real import processes
from irkit.real.blame import blame
from irkit.real.compilers import choose_compiler
from irkit.real.hunt import BATCH, Hunter
from irkit.real.subjects import Command
from irkit.real.timeline import Timeline
from irkit.real.trace import RealTrace

T = TypeVar("T")
FLAGS, PROGRAMS, RELEASE = ["--canonicalize"], 600, "73f6180"
RELEASED_HUNT = f"""
import os, sys
from irkit.judge.compilers import Command
from irkit.judge.hunt import BATCH, Hunt
hunt = Hunt(Command([sys.argv[1]], {FLAGS}, 60), seed=7)
hunt._is_new = lambda failure: False
list(hunt.round())
start = sum(os.times()[:4])
for _ in range({PROGRAMS} // BATCH):
    list(hunt.round())
print(sum(os.times()[:4]) - start)
"""
T4, VAGUE, INTS = "tensor<4x4xf32>", "tensor<?x4xf32>", "tensor<4x4xi32>"


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = sum(os.times()[:4])
    result = work()
    return sum(os.times()[:4]) - start, result


def layers(count: int, with_casts: bool = False) -> str:
    """A chain of layers, with a fill and a converting copy two thirds of the way along. MLIR 22 breaks those."""
    lines = []
    for n in range(count):
        source = f"%x{n}"
        if with_casts:
            lines.append(f"%vague{n} = tensor.cast {source} : {T4} to {VAGUE}")
            lines.append(f"%{n} = tensor.extract_slice %vague{n}[0, 0] [4, 4] [1, 1] : {VAGUE} to {T4}")
            source = f"%{n}"
        lines.append(f"%y{n} = linalg.matmul ins({source}, %x0 : {T4}, {T4}) outs(%x{n} : {T4}) -> {T4}")
        lines.append(f"%x{n + 1} = arith.mulf %y{n}, %x0 : {T4}")
        if n == 2 * count // 3:
            lines.append(f"%fill = linalg.fill ins(%v : f32) outs(%y{n} : {T4}) -> {T4}")
            lines.append(f"%ints = linalg.copy ins(%fill : {T4}) outs(%out : {INTS}) -> {INTS}")
    head = f"func.func @f(%x0: {T4}, %v: f32, %out: {INTS}) -> ({T4}, {INTS}) {{"
    return "\n".join([head, *lines, f"return %x{count}, %ints : {T4}, {INTS}", "}\n"])


def hunting() -> Iterator[Row]:
    """Neither hunt stops to shrink, and both keep to the ops that the released one knows."""
    archive = subprocess.run(["git", "archive", RELEASE, "irkit"], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        sys.exit(f"The released hunt is that of commit {RELEASE}, which this clone lacks.")
    released = Path(SCRATCH.name, "released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(released, filter="data")
    command = [sys.executable, "-c", RELEASED_HUNT, script("iree-opt")]
    old = float(subprocess.run(command, cwd=released, env=ENVIRONMENT, capture_output=True, check=True).stdout)
    hunt = Hunter(Command(choose_compiler("iree-opt", 60), FLAGS), seed=7, wide_share=0)
    hunt.investigate = lambda program, failure: None
    list(hunt.round(0))
    new, _ = timed(lambda: [list(hunt.round(1 + number)) for number in range(PROGRAMS // BATCH)])
    measured = f"{PROGRAMS / new:.0f} programs a second against {PROGRAMS / old:.0f}: {old / new:.1f}x"
    yield Row("`irkit hunt` in `iree-opt`, on the released ops", measured, "3x the released hunt", old / new >= 3)


def blaming() -> Iterator[Row]:
    compiler, runs, plain_run = choose_compiler("mlir-opt-22", 120), [], processes.run
    processes.run = lambda *arguments: runs.append(1) or plain_run(*arguments)
    for count in (60, 600):
        text = layers(count, with_casts=True)
        tries = Timeline(compiler, Source(text), FLAGS).last
        runs.clear()
        seconds, verdict = timed(lambda text=text: blame(text, FLAGS, compiler))
        assert "FoldFillWithCopy" in verdict.culprit.rule
        is_logarithmic = len(runs) <= 2 * math.log2(tries) + 12
        goal, holds = "at most 2 log2(tries) + 12 runs", is_logarithmic
        if count == 60:
            goal, holds = f"{goal}, and under 3 s", holds and seconds < 3
        yield Row(f"`irkit blame` among {tries:,} tries", f"{len(runs)} runs, {seconds:.1f} s", goal, holds)
    processes.run = plain_run


def growth(what: str, work: Callable[[int], object], count: int) -> Row:
    small, large = (timed(lambda size=size: work(size))[0] for size in (count, 10 * count))
    return Row(what, f"{small:.2f} s, then {large:.1f} s: {large / small:.1f}x", "at most 12x", large / small <= 12)


def reduce(count: int) -> None:
    command = [script("irkit"), "reduce", saved(layers(count)), "--opt", "mlir-opt-22", "--", *FLAGS]
    assert "Reduced to 2 " in subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stderr


def against_mlir_reduce() -> Row:
    """mlir-reduce is stopped once it has had eight times as long."""
    test = Path(SCRATCH.name, "interesting.sh")
    test.write_text(
        f'#!/bin/sh\nmlir-opt-22 "$1" {shlex.join(FLAGS)} 2>&1 | grep -q "fill value type" && exit 1\nexit 0\n'
    )
    test.chmod(0o755)
    ours, _ = timed(lambda: reduce(75))
    command = ["mlir-reduce-22", saved(layers(75)), f"-reduction-tree=traversal-mode=0 test={test}", "-o", os.devnull]
    theirs, run = timed(lambda: processes.run(["env", f"TMPDIR={SCRATCH.name}", *command], "", timeout=8 * ours))
    measured = f"2 ops in {ours:.1f} s; mlir-reduce-22 " + (
        f"not done in {8 * ours:.0f} s" if run.timed_out else f"{theirs:.0f} s"
    )
    return Row("`irkit reduce` on 152 ops", measured, "4x faster than mlir-reduce", run.timed_out or theirs >= 4 * ours)


def rows() -> Iterator[Row]:
    yield from hunting()
    yield from blaming()
    yield against_mlir_reduce()
    yield growth("`irkit reduce` on 150 ops, then 1,500", reduce, 75)
    first_steps = lambda count: RealTrace(layers(count, with_casts=True), FLAGS, "mlir-opt-22")[2]  # noqa: E731
    yield growth("A trace's first three steps, on 120 ops, then 1,200", first_steps, 30)
