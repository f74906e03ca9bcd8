"""Shrinking a program for as long as it stays valid, stays defined, and fails in the same way."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import partial
from itertools import islice

from irkit.dialects.func import FuncOp, ReturnOp
from irkit.dialects.scf import WhileOp
from irkit.dialects.slices import SliceOp
from irkit.ir import Diagnostic, ModuleOp, Operation, Source, UnregisteredOp, parse_unverified, print_ir, verifies
from irkit.judge.compare import check_pair
from irkit.judge.laws import Failure, Law
from irkit.real import editing
from irkit.real.compilers import CompilerError
from irkit.real.editing import DoesNotApply
from irkit.real.subjects import Specimen, Subject

INPUTS_PER_VARIANT = 16
BATCH = 12  # Variants for one run of the compiler.
# Each takes one feature out of the whole text.
PLAINER = [
    (r', "\w+">', ">"),
    (r"(memref<.*?), \d+>", r"\1>"),
    (r" \{bufferization\.writable = false\}", ""),
    (r", strided<[^>]*>", ""),
    *((rf"(?<![\w]){name}\b|(?<=x){name}\b", "f32") for name in ("f16", "bf16", "f64")),
]
Edit = Callable[[Specimen], ModuleOp]


class Meaning(IntEnum):
    """What irkit can say of a program. Shrinking never moves down this list."""

    NONE_FOUND = 0
    HAS_UNKNOWN_OPS = 1
    DEFINED = 2


def meaning(module: ModuleOp) -> Meaning:
    if verifies(module) and check_pair(module, module, 1).passed:
        return Meaning.DEFINED
    return (
        Meaning.HAS_UNKNOWN_OPS if any(isinstance(op, UnregisteredOp) for op in module.walk()) else Meaning.NONE_FOUND
    )


def symptom(failure: Failure) -> tuple[Law | None, str]:
    """The failure without its types, names and numbers. One wrong result can show in many ways, so those are alike."""
    particulars = r"(?:tensor|memref)<.*>|\('\w+'\)|[@%]\w+|\d+"
    return failure.law, "" if failure.law is Law.SAME else re.sub(particulars, "", failure.message)


def count_ops(module: ModuleOp) -> int:
    """Without the module, its functions, terminators, and the bodies that named ops imply."""
    return len(removable(module))


def removable(op: Operation) -> list[Operation]:
    children = [child for region in op.regions for block in region.blocks for child in block]
    found = []
    for child in children if _shows_its_regions(op) else ():
        if not isinstance(child, FuncOp | ModuleOp) and not editing.ends_its_block(child):
            found.append(child)
        found += removable(child)
    return found


def _shows_its_regions(op: Operation) -> bool:
    return not op.name.startswith("linalg.") or op.name in ("linalg.generic", "linalg.map", "linalg.reduce")


def _on_ops(edit: Callable[[list[Operation]], None], ops: Sequence[Operation]) -> Edit:
    """A copy keeps the ids of its ops, so this can be applied to any later form of the program."""

    def apply(program: Specimen) -> ModuleOp:
        ids = {op.id for op in ops}
        if not any(op.id in ids for op in program.module.walk()):
            raise DoesNotApply
        module = program.module.clone()
        edit([op for op in module.walk() if op.id in ids])
        editing.mend_signatures(module)
        return module

    return apply


def on_op(op: Operation, edit: Callable[..., None], *arguments: object) -> Edit:
    return _on_ops(lambda ops: edit(ops[0], *arguments), [op])


def on_text(pattern: str, replacement: str, program: Specimen) -> ModuleOp:
    return parse_unverified(re.sub(pattern, replacement, program.text), allow_unregistered=True)


def small_edits(op: Operation) -> Iterator[Edit]:
    yield on_op(op, editing.isolate)
    yield from (on_op(op, editing.bypass, number) for number in reversed(range(len(op.operands))))
    if op.regions and _shows_its_regions(op):
        yield from (on_op(op, editing.unwrap, number) for number in range(len(op.regions)))
        drop_result = editing.drop_while_result if isinstance(op, WhileOp) else editing.drop_result
        yield from (on_op(op, drop_result, number) for number in reversed(range(len(op.results))))
    if isinstance(op, WhileOp):
        yield from (on_op(op, editing.drop_while_operand, number) for number in reversed(range(len(op.operands))))
    for dim in range(op.whole_type.rank if isinstance(op, SliceOp) else 0):
        yield from (on_op(op, editing.plain_slice, field, dim) for field in ("offsets", "strides"))
    yield from (on_op(op, editing.drop_attribute, name) for name in op.attributes if name not in op.inherent)


def _apply(edit: Edit, program: Specimen) -> ModuleOp | None:
    with suppress(DoesNotApply, Diagnostic, IndexError):  # An earlier edit may have taken an operand or a result.
        return edit(program)
    return None


class Shrinker:
    """`best` and `failure` are always in step, so a search can be stopped at any time."""

    def __init__(self, subject: Subject, program: Specimen, failure: Failure) -> None:
        self.subject = subject
        self.cured: Subject | None = None  # If there is one, a variant must pass there.
        self.found = program, failure
        self._meaning, self._is_readable = meaning(program.module), verifies(program.module)
        self._tried = {program.text}

    @property
    def best(self) -> Specimen:
        return self.found[0]

    @property
    def failure(self) -> Failure:
        return self.found[1]

    def hold_to_its_culprit(self) -> None:
        """The verifier's words tell one fault from another. A wrong result or a crash may slip to another cause."""
        if self.failure.law is not Law.VERIFIES:
            with suppress(CompilerError):
                culprit = self.subject.blame(Source(self.best.text)).culprit
                cured = self.subject.without(culprit) if culprit else None
                if cured and (report := next(cured.check([self.best], INPUTS_PER_VARIANT))) and not report.failure:
                    self.cured = cured

    def steps(self) -> Iterator[None]:
        """Yields after each run of the compiler, and ends when no edit helps."""
        previous = None
        while previous is not self.best:
            previous = self.best
            for edits in self._rounds():
                yield from self._sweep(edits)

    def _rounds(self) -> Iterator[list[Edit]]:
        """Large cuts first, so that the many small edits meet a small program. Each list is made when it is due."""
        for find in (lambda module: list(module.body), removable):
            size = len(find(self.best.module))
            while size > 1:
                ops = find(self.best.module)
                size = (min(size, len(ops)) + 1) // 2
                yield [_on_ops(editing.erase, ops[n : n + size]) for n in reversed(range(0, len(ops), size or 1))]
        returns = [op for op in self.best.module.walk() if isinstance(op, ReturnOp)]
        yield [on_op(op, editing.drop_returned, n) for op in returns for n in reversed(range(len(op.operands)))]
        yield [edit for op in reversed(removable(self.best.module)) for edit in small_edits(op)]
        functions = [op for op in self.best.module.walk() if isinstance(op, FuncOp)]
        yield [on_op(op, editing.drop_argument, n) for op in functions for n in reversed(range(len(op.type.inputs)))]
        yield [partial(on_text, *plainer) for plainer in PLAINER]

    def _sweep(self, edits: list[Edit]) -> Iterator[None]:
        # A crash takes the whole batch with it, and a large variant is too dear to make in vain.
        position = 0
        while position < len(edits):
            is_alone = self.failure.law is Law.FINISHES or count_ops(self.best.module) > 4 * BATCH
            batch = dict(islice(self._variants(edits, position), 1 if is_alone else BATCH))
            position = len(edits)
            for (number, variant), report in zip(
                batch.items(), self.subject.check([*batch.values()], INPUTS_PER_VARIANT), strict=True
            ):
                position = number + 1
                self._tried.add(variant.text)
                if report and report.failure and self._accept(variant, report.failure):
                    break
            yield

    def _variants(self, edits: list[Edit], first: int) -> Iterator[tuple[int, Specimen]]:
        limit, seen = _size(self.best), set()
        for number in range(first, len(edits)):
            if (module := _apply(edits[number], self.best)) is None:
                continue
            if (is_readable := verifies(module)) or not self._is_readable:
                variant = Specimen(module, print_ir(module, keep_names=True, generic=not is_readable))
                if variant.text not in self._tried and variant.text not in seen and _size(variant) <= limit:
                    seen.add(variant.text)
                    yield number, variant

    def _accept(self, variant: Specimen, failure: Failure) -> bool:
        if symptom(failure) != symptom(self.failure):
            return False
        level = Meaning.DEFINED if failure.law is Law.SAME else meaning(variant.module)
        if level < self._meaning:
            return False
        if self.cured and (report := next(self.cured.check([variant], INPUTS_PER_VARIANT))) and report.failure:
            return False
        self.found, self._meaning = (variant, failure), level
        return True


def _size(program: Specimen) -> tuple[int, int]:
    return sum(1 for _ in program.module.walk()), len(re.sub(r"%[\w#]+", "%", program.text))
