"""The interpreter against compiled code, for every op."""

import re
import subprocess
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest
from compiled import LOWERING, OPT, RUNNER, Batch, shaped

from irkit.dialects.linalg import NamedOp
from irkit.dialects.linalg.bodies import ARITHMETIC
from irkit.dialects.linalg.named import maps_of
from irkit.dialects.scalar import ScalarOp
from irkit.ir import commas, parse, parse_type, print_ir
from irkit.ir.core import DIALECTS, OPS, find_op
from irkit.judge.elements import FloatFormat, format_of, same_bits
from irkit.judge.generator import generate
from irkit.judge.inputs.arguments import import_arguments
from irkit.judge.inputs.fillings import edge_values
from irkit.judge.inputs.landmarks import Landmarks, find_landmarks
from irkit.judge.inputs.search import Run, Search
from irkit.judge.interpreter.machine import Machine
from irkit.judge.interpreter.scalars import ROWS
from irkit.judge.memory import View, copies
from irkit.judge.walk import Program, entry_point

pytestmark = pytest.mark.skipif(not (RUNNER and OPT), reason="needs Debian's mlir-22-tools")
PROGRAMS = (Path(__file__).parent / "data" / "running.mlir").read_text().split("// -----")
for dialect in DIALECTS:
    find_op(f"{dialect}.")  # Which loads all the ops of that dialect.
SCALAR_OPS = {name: kind for name, kind in OPS.items() if issubclass(kind, ScalarOp)}
TABLE_OPS = {
    name: kind
    for name, kind in OPS.items()
    if issubclass(kind, NamedOp)
    and kind.formula != ":"
    and (kind.formula or name.removeprefix("linalg.") in (*ARITHMETIC, "max", "min"))
}
NOT_COMPILED = {"arith.convertf", "math.isinf", "math.isnormal"}  # By MLIR 22. test_judge_scalars.py has them.


def compare(batch):
    """How many elements were compared. They must have the same bits, unless MLIR leaves the rounding open."""
    count, wrong = 0, []
    for label, ours, theirs, format in batch.run():
        same = same_bits(ours, theirs)
        with np.errstate(all="ignore"):
            if "approximately" in label:
                gaps = 128 if "fpowi" in label else 4  # That one is compiled to a chain of products.
                slack = gaps * format.epsilon * np.maximum(abs(ours), np.finfo(format.dtype).smallest_normal)
                same |= abs(ours - theirs) <= slack
            if "bf16" in label and isinstance(format, FloatFormat):  # Some processors turn a subnormal bf16 into 0.
                same |= (theirs == 0) & (abs(ours) < np.finfo(np.float32).smallest_normal)
            if "numf" in label:  # Of 0 and -0, either may be the answer.
                same |= ours == theirs
        if not same.all():
            wrong.append(f"{label}: {ours[~same][:4]}, but compiled code gives {theirs[~same][:4]}")
        count += ours.size
    assert not wrong, "\n".join(wrong)
    return count


def add_inputs(batch, label, text, *, first=0, count=1):
    """On some of the inputs that the search finds, of those that the compiled caller can build."""
    module = parse(text)
    function = entry_point(module, None)
    trials = Search(Program(module), function, find_landmarks(module, module)).trials(attempts=60)
    usable = (
        trial
        for trial in trials
        if not any(isinstance(a, View) and (a.buffer.is_shared or a.buffer.start) for a in trial.arguments)
    )
    for trial in islice(usable, first, first + count):
        batch.add(f"{label} on input {trial.input.seed}", function, trial.arguments, trial.run)


def signatures(name, kind):
    """Operand types, result types and the types as written, for each width that is worth a run."""
    integers, floats = ["i1", "i8", "i13", "i32", "i64"], ["f16", "bf16", "f32", "f64"]
    if name.startswith("math."):  # MLIR lowers these only for the widths of C.
        integers, floats = ["i8", "i64"], ["f32", "f64"]
    types = {
        "float": floats,
        "integer": integers,
        "integer or index": integers,
        "a number": ["i16", "bf16", "i32", "f32"],
    }
    if name == "arith.select":
        yield ["i1", "f32", "f32"], ["f32"], "f32"
    elif name == "math.fpowi":
        yield ["f64", "i8"], ["f64"], "f64, i8"
    elif "index_cast" in name:
        yield from (([a], [b], f"{a} to {b}") for n in integers for a, b in [(n, "index"), ("index", n)])
    elif hasattr(kind, "widths"):
        for a, b in product(types[kind.takes[0]], types[kind.gives[0]]):
            widths = parse_type(a).width, parse_type(b).width
            # MLIR gets to bf16 by way of f32, and so rounds twice.
            if (not kind.widths or kind.widths(*widths)) and (b != "bf16" or a in ("f32", "i1", "i8", "i13", "i16")):
                yield [a], [b], f"{a} to {b}"
    else:
        for type in types[kind.takes[0]]:
            results = ["i1" if result == "i1" else type for result in kind.gives]
            yield [type] * len(kind.takes), results, f"{type}, i1" if name == "arith.addui_extended" else type


def operand_values(name, types):
    """Every combination of some edges and some ordinary numbers, but for those on which the op is undefined."""
    rng, columns = np.random.default_rng(0), []
    for type in types:
        format = format_of(parse_type(type))
        is_float = isinstance(format, FloatFormat)
        ordinary = rng.uniform(-3, 3, 6) * [1, 1, 1, 0.3, 40, 1e4] if is_float else rng.integers(-(2**62), 2**62, 3)
        edges = edge_values(format, Landmarks((3, -6), (1.5,)))
        columns.append(np.concatenate([edges, format.fit(ordinary)])[:: 2 if len(types) > 2 else 1])
    values = [grid.ravel() for grid in np.meshgrid(*columns)]
    if ROWS[name].divides or name == "math.ipowi":
        a, b = (format.signed(column) for column in values)
        is_defined = (a != 0) | (b >= 0) if name == "math.ipowi" else (b != 0) & ~((a == format.lowest) & (b == -1))
        values = [column[is_defined] for column in values]
    return values


def elementwise(ops, operands, results, count):
    """A function that applies each of the ops to the elements of its arguments, all in one loop."""
    results = results * len(ops)
    ins, outs = ([shaped("tensor", [count], type) for type in types] for types in (operands, results))
    each = len(results) // len(ops)
    return f"""func.func @f({commas(f"%a{n}: {type}" for n, type in enumerate(ins))}) -> ({commas(outs)}) {{
      {" ".join(f"%e{n} = tensor.empty() : {type}" for n, type in enumerate(outs))}
      %r:{len(outs)} = linalg.generic {{iterator_types = ["parallel"],
          indexing_maps = [{commas(["affine_map<(i) -> (i)>"] * len(ins + outs))}]}}
          ins({commas(f"%a{n}" for n in range(len(ins)))} : {commas(ins)})
          outs({commas(f"%e{n}" for n in range(len(outs)))} : {commas(outs)}) {{
      ^bb0({commas(f"%x{n}: {type}" for n, type in enumerate(operands + results))}):
        {" ".join(f"%y{n}:{each} = {op}" for n, op in enumerate(ops))}
        linalg.yield {commas(f"%y{n // each}#{n % each}" for n in range(len(outs)))} : {commas(results)}
      }} -> ({commas(outs)})
      return {commas(f"%r#{n}" for n in range(len(outs)))} : {commas(outs)}
    }}"""


@pytest.mark.parametrize("dialect", ["arith", "math"])
def test_each_scalar_op_gives_the_same_bits(dialect):
    batch = Batch()
    for name, kind in SCALAR_OPS.items():
        if not name.startswith(dialect) or name in NOT_COMPILED:
            continue
        for operands, results, written in signatures(name, kind):
            with np.errstate(all="ignore"):
                values = operand_values(name, operands)
            names = commas(f"%x{n}" for n in range(len(operands)))
            ops = [f"{name} {predicate}, {names} : {written}" for predicate in kind.predicates]
            module = parse(elementwise(ops or [f"{name} {names} : {written}"], operands, results, len(values[0])))
            function = entry_point(module, None)
            arguments = import_arguments(function, values)
            machine = Machine(Program(module))
            run = Run(machine, arguments, machine.execute(function, copies(arguments)))
            batch.add(f"{name} : {written}{', approximately' * ROWS[name].is_approximate}", function, arguments, run)
    assert compare(batch) > 9000


def named_op(name, kind):
    """With strides and dilations if it has any. Loops have different lengths, so a swap of two would show."""
    element = "i32" if "unsigned" in name else "f32"
    if kind.formula:
        windows = kind.formula.count("+") if "strides" in kind.inherent else 0
        strides, dilations = ((2, 1, 3), (1, 2, 1)) if windows else ((1, 1, 1), (1, 1, 1))
        maps = maps_of(kind.formula, strides, dilations)
        last = [(1, 2, 1, 1)[loop % 4] for loop in range(maps[0].dims)]
        types = [shaped("tensor", [index + 1 for index in map.evaluate(last)], element) for map in maps]
        lists = zip(("strides", "dilations"), (strides, dilations), strict=True)
        attributes = commas(
            f"{key} = dense<{list(n[:windows])}> : tensor<{windows}xi64>" for key, n in lists if windows
        )
    else:
        arity = ARITHMETIC[kind.recipe.function][0]
        types, attributes = [f"tensor<2x3x{element}>"] * (arity + 1), ""
        types[0] = "tensor<2x3xi1>" if name == "linalg.select" else types[0]
    *ins, out = types
    return f"""func.func @f({commas(f"%a{n}: {type}" for n, type in enumerate(types))}) -> {out} {{
      %y = {name} {{{attributes}}} ins({commas(f"%a{n}" for n in range(len(ins)))} : {commas(ins)})
        outs(%a{len(ins)} : {out}) -> {out}
      return %y : {out}
    }}"""


def test_each_named_op_gives_the_same_bits():
    batch = Batch()
    for name, kind in TABLE_OPS.items():
        text = named_op(name, kind)
        body = next(op for op in parse(text).walk() if op.name == name).body
        is_approximate = any(op.name in ROWS and ROWS[op.name].is_approximate for op in body)
        add_inputs(batch, name + ", approximately" * is_approximate, text, first=1)
    assert len(batch.callers) == len(TABLE_OPS)
    assert compare(batch) > 1000


def test_each_other_op_gives_the_same_bits():
    batch = Batch()
    for text in PROGRAMS:
        add_inputs(batch, re.findall(r"func.func (@\w+)", text)[-1], text, count=4)
    assert compare(batch) > 1500


def test_no_op_is_left_out():
    written = {op.name for text in PROGRAMS for op in parse(text).walk()}
    assert {name for name in OPS if name.partition(".")[0] in DIALECTS} - written - set(SCALAR_OPS) - set(
        TABLE_OPS
    ) == {"tensor.cast"}  # Each caller has those.
    assert set(ROWS) == set(SCALAR_OPS)


def test_generated_programs_give_the_same_bits():
    batch = Batch()
    for seed in range(50):
        # The JIT knows nothing of encodings and memory spaces, and cannot link a function that has no body.
        text = re.sub(r', ("packed"|1)>', ">", print_ir(generate(seed, wide=seed % 2)))
        lowering = subprocess.run([OPT, *LOWERING], input=text, capture_output=True, text=True)
        if not lowering.returncode and "private" not in text and "tensor<*" not in text:
            add_inputs(batch, f"seed {seed}", text, first=1)
    assert len(batch.callers) >= 20
    assert compare(batch) > 300
