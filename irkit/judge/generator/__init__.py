"""Random programs that verify.

Each value is given a geometry first, and then a type that is true of it. So however a program's casts forget and
assert, it is defined on at least one input: the one that it was built around.
"""

from collections.abc import Sequence
from random import Random

from irkit.ir import BaseMemRefType, Block, ModuleOp, Region, TensorType
from irkit.judge.generator import basics, control, reshaping, structured
from irkit.judge.generator.builder import ArrayKind, Builder, Step
from irkit.judge.generator.wide import WideBuilder
from irkit.judge.geometry import Known


def generate(
    seed: int | Random, steps: int = 6, kinds: Sequence[ArrayKind] = (TensorType, BaseMemRefType), *, wide: bool = False
) -> ModuleOp:
    """A module whose last function is `@main`, built in up to `steps` steps of a few ops each.

    `kinds` limits it to tensors or to memrefs. It has only the ops that irkit can bufferize, unless `wide` adds
    reshapes, loops, arithmetic and the rest. The same seed gives the same program.
    """
    return generate_with_witness(seed if isinstance(seed, Random) else Random(seed), steps, kinds, wide=wide)[0]


def generate_with_witness(
    rng: Random, steps: int = 6, kinds: Sequence[ArrayKind] = (TensorType, BaseMemRefType), *, wide: bool = False
) -> tuple[ModuleOp, list[Known]]:
    """The module, and for each argument of `@main` the geometry or the number that it was built around."""
    module = ModuleOp(regions=[Region([Block()])])
    chosen = kinds if rng.random() < 0.1 else [rng.choice(kinds)]
    if wide and TensorType in kinds and rng.random() < 0.4:  # Most patterns are about tensors.
        chosen = [TensorType]
    builder = WideBuilder(rng, module, chosen, _wide_menu) if wide else Builder(rng, module, chosen, basics.menu)
    builder.build("main", rng.randint(1, steps))
    return module, [builder.facts.get(argument) for argument in builder.entry.arguments]


def _wide_menu(b: Builder, kind: ArrayKind) -> Sequence[Step]:
    assert isinstance(b, WideBuilder)
    steps = [*basics.menu(b, kind), *reshaping.menu(kind), *structured.menu(kind), *control.menu(b, kind)]
    return b.favour(steps)
