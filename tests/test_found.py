"""Each fault in docs/found.md, against the pinned builds."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from real_cases import needs

from irkit.ir import Source, parse, print_ir
from irkit.judge.compare import check_pair
from irkit.judge.laws import Law
from irkit.real.compilers import choose_compiler
from irkit.real.subjects import Command, Specimen

PAGE = (Path(__file__).parent.parent / "docs" / "found.md").read_text(encoding="utf-8")
DRIVERS = (Path(__file__).parent / "data" / "found_drivers.mlir").read_text(encoding="utf-8")
ENTRY = re.compile(
    r"^\*\*(.*?)\n```mlir\n(// ([\w-]+)\.mlir\n// ([^:\n]+): ([^\n]*), on ([^\n]*)\n.*?)```", re.DOTALL | re.MULTILINE
)
LOWERING = [
    # With a copy before every write, no analysis can go wrong.
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops copy-before-write",
    *(
        "--convert-linalg-to-loops",
        "--scf-forall-to-for",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-scf-to-cf",
    ),
    *("--convert-to-llvm", "--reconcile-unrealized-casts"),
]


class Fault(NamedTuple):
    story: str
    program: str
    name: str
    flag: str
    cause: str
    builds: str
    law: Law

    def subject(self, compiler):
        return Command(choose_compiler(compiler, 60), shlex.split(self.flag))


LAWS = {"Wrong results": Law.SAME, "A crash": Law.FINISHES, "Results that do not verify": Law.VERIFIES}
FAULTS = [
    Fault(*entry, LAWS[section.partition("\n")[0]])
    for section in PAGE.split("\n## ")
    for entry in ENTRY.findall(section)
]
SILENT = [fault for fault in FAULTS if fault.law is Law.SAME]


def each(faults):
    return pytest.mark.parametrize("fault", faults, ids=[fault.name for fault in faults])


def test_the_page_counts_what_it_lists():
    assert f"There are {len(FAULTS)} distinct causes, and {len(SILENT)} are silent" in PAGE
    assert len(FAULTS) == PAGE.count("```mlir")
    named = [fault.cause for fault in FAULTS if not fault.cause.startswith("the pass")]
    assert len(named) == len(set(named))


@needs("iree-opt", "mlir-opt-22")
@each(FAULTS)
def test_the_program_is_defined_and_the_builds_break_it_as_the_page_says(fault):
    module, law = parse(fault.program), fault.law
    assert check_pair(module, module).passed
    culprit = fault.subject("iree-opt").blame(Source(fault.program)).culprit
    assert culprit.cause.startswith(fault.cause) and culprit.failure.law is law
    (report,) = fault.subject("mlir-opt-22").check([Specimen.of(module)], 32)
    on_22 = {"22 and main": law, "main, and a crash on 22": Law.FINISHES, "main": None}[fault.builds]
    assert (report.failure and report.failure.law) is on_22 and not report.undecided


def execute(text, *first):
    """What its @main returns, compiled by MLIR 22."""
    lowering = LOWERING if "tensor" in text else LOWERING[1:]
    lowered = subprocess.run(["mlir-opt-22", *first, *lowering], input=text, capture_output=True, text=True)
    assert not lowered.stderr
    library = next(Path(shutil.which("mlir-runner-22")).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*"))
    runner = [
        "mlir-runner-22",
        "--entry-point-result=i32",
        f"--shared-libs={library}",
    ]
    return subprocess.run(runner, input=lowered.stdout, capture_output=True, text=True, check=True).stdout.strip()


@needs("iree-opt", "mlir-opt-22", "mlir-runner-22")
@each(SILENT)
def test_the_runner_prints_the_two_numbers(fault):
    before, after = re.search(r"(-?\d+)\sbefore,\sand\s(-?\d+)\safter", fault.story).groups()
    program = fault.program + DRIVERS.partition(f"// {fault.name}\n")[2].partition("\n\n")[0]
    unrolling = ["--canonicalize"] if fault.name == "lost-swap" else []
    assert execute(program, *unrolling) == before != after
    # irkit reads main's spelling of an op, and writes that of MLIR 22.
    assert execute(print_ir(parse(fault.subject("iree-opt").output(program)))) == after
