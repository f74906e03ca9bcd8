"""Finding a command that behaves like `mlir-opt`, and running it on a text."""

import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from irkit.ir import Diagnostic, Source
from irkit.real import processes
from irkit.real.processes import MAX_OUTPUT_BYTES, Finished
from irkit.real.states import PLACE, State, Trouble, locate
from irkit.support.words import printable

HOW_TO_GET_ONE = (
    "`pip install iree-base-compiler` (the extra `irkit[mlir]`) brings one, as do Debian's `mlir-22-tools` and "
    "conda-forge's `mlir`."
)
TIMEOUT_S = 10.0
FIRST_RUN_S = 15.0  # That one loads the compiler from the disk.
LOG = "--log-actions-to=-"
GENERIC = "--mlir-print-op-generic"  # The one syntax that all versions share, unknown ops included.
WITH_LOCATIONS = ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
EMPTY_MODULE = "module {}\n"
MAX_QUOTE = 600


class CompilerError(Diagnostic):
    """There is no compiler, or it cannot do what was asked on any program."""


@dataclass(frozen=True)
class Compiler:
    words: tuple[str, ...]  # What is run.
    name: str  # What a user would type.
    timeout: float = TIMEOUT_S  # In seconds, for one run.

    @property
    def path(self) -> str:
        return self.words[0]

    @cached_property
    def version(self) -> str:
        found = re.search(r"LLVM version (\d[\w.+-]{0,40})", self.run("", ["--version"]).stdout)
        return f"LLVM {found[1]}" if found else "version unknown"

    @property
    def label(self) -> str:
        return f"{self.name} ({self.version})"

    def describe(self) -> str:
        """Its label, and what is wrong with it, if anything is."""
        try:
            self.check([], stepping=True)
            return self.label
        except CompilerError as error:
            return error.message

    def command(self, file: str, flags: Sequence[str]) -> str:
        """A line for a shell."""
        path = "-" if file == "<stdin>" else os.path.join(os.curdir, file) if file.startswith("-") else file
        return f"{self.name} {shlex.join([path, *flags])}"

    def run(
        self, text: str, flags: Sequence[str], max_bytes: int = MAX_OUTPUT_BYTES, unbuffered: bool = False
    ) -> Finished:
        try:
            return processes.run(
                [*self.words, "-", *flags], text.removeprefix("\ufeff"), self.timeout, max_bytes, unbuffered
            )
        except (OSError, ValueError) as error:
            raise CompilerError(f"cannot run {self.name}: {getattr(error, 'strerror', None) or error}") from None

    def compile(self, text: str, flags: Sequence[str]) -> State:
        state = self.compile_once(text, flags)
        if state.trouble is Trouble.REFUSED:
            return state.given(unverified=self.compile_once(text, [*flags, "--verify-each=false"]))
        return state

    def compile_once(self, text: str, flags: Sequence[str]) -> State:
        """Any error is taken for a refusal."""
        return self._state(self.run(text, [*flags, GENERIC]))

    def read(self, source: Source, flags: Sequence[str]) -> State:
        """A user's program, under flags that run no pass."""
        state = self.compile_once(source.text, [*flags, *WITH_LOCATIONS])
        if state.trouble:
            raise Diagnostic(f"{self.name} cannot read this: {state.said}", locate(state.place, source))
        return state

    def check(self, flags: Sequence[str], stepping: bool = False) -> None:
        """Raise unless it takes these flags, and can be stepped if that is needed."""
        patient = replace(self, timeout=max(self.timeout, FIRST_RUN_S))
        state = patient.compile_once(EMPTY_MODULE, [*flags, LOG] if stepping else flags)
        if stepping and "Unknown command line argument" in state.said and LOG in state.said:
            raise CompilerError(
                f"{self.label} is too old to step: that takes --log-actions-to, as in MLIR 19. {HOW_TO_GET_ONE}"
            )
        if state.trouble is Trouble.REFUSED and not state.place:
            raise CompilerError(f"{self.name} refuses the flags `{shlex.join(flags)}`: {state.said}")
        if state.is_unfinished:
            raise CompilerError(f"`{self.name} {shlex.join(flags)}` fails even on an empty module. {state.said}")

    def _state(self, run: Finished) -> State:
        if run.flooded:
            return State("", Trouble.HANG, f"The compiler printed more than {MAX_OUTPUT_BYTES >> 20} MiB.")
        if run.timed_out:
            return State("", Trouble.HANG, f"The compiler was still running after {self.timeout:g} s.")
        if run.status == 0:
            if '"builtin.module"' in run.stdout:
                return State(run.stdout)
            return State("", Trouble.CRASH, "The compiler printed no module.")
        fatal = re.search(r"(?:Assertion|LLVM ERROR|UNREACHABLE).*", run.stderr)
        if run.status != 1 or run.stderr.startswith("LLVM ERROR") or not run.stderr.strip():
            how = f"signal {-run.status}" if run.status < 0 else f"status {run.status}"
            return State("", Trouble.CRASH, quote(f"The compiler crashed, with {how}. {fatal[0] if fatal else ''}"))
        for line in run.stderr.splitlines():
            where, is_error, message = line.partition("error: ")
            if is_error:
                place = PLACE.search(where)
                return State("", Trouble.REFUSED, quote(message), place[0] if place else "")
        return State("", Trouble.REFUSED, quote(run.stderr))


def reading_flags(flags: Sequence[str]) -> list[str]:
    """Those that say which ops exist, and run no pass."""
    return [flag for flag in flags if re.match(r"--?(allow-unregistered-dialect|load-\w+-plugin=|irdl-file=)", flag)]


def quote(text: str) -> str:
    """One line, short, and with nothing that a terminal would obey."""
    line = " ".join(text[: 4 * MAX_QUOTE].split())
    return printable(line[:MAX_QUOTE]) + ("..." if len(line) > MAX_QUOTE else "")


def _packaged() -> Compiler | None:
    """The `iree-opt` of this Python's own `iree-base-compiler`, without the script around it, which is slower."""
    package = find_spec("iree")
    for folder in (package and package.submodule_search_locations) or ():
        if path := shutil.which("iree-opt", path=Path(folder, "compiler", "_mlir_libs")):
            return Compiler((path,), "iree-opt" if shutil.which("iree-opt") else shlex.quote(path))
    return None


def find_compilers() -> list[Compiler]:
    """Those at hand, best first: `mlir-opt`, Debian's numbered ones from the newest down, and `iree-opt`."""
    names = {path.name for folder in os.get_exec_path() for path in Path(folder).glob("mlir-opt-[0-9][0-9]")}
    paths = {name: shutil.which(name) for name in ("mlir-opt", *sorted(names, reverse=True))}
    found = [Compiler((path,), name) for name, path in paths.items() if path]
    return [*found, packaged] if (packaged := _packaged()) else found


def split_command(command: str) -> list[str]:
    try:
        # A Windows path is full of backslashes, which are not escapes there.
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise CompilerError(f"cannot read {command!r}: {error}") from None


def choose_compiler(command: str | Compiler | None = None, timeout: float = TIMEOUT_S) -> Compiler:
    """The compiler that `command` names, or with none, the best at hand."""
    if isinstance(command, Compiler):
        return command
    if command is None:
        if not (found := find_compilers()):
            raise CompilerError(f"found no real compiler. {HOW_TO_GET_ONE}")
        return replace(found[0], timeout=timeout)
    name, *rest = split_command(command) or [""]
    path = shutil.which(name) if name.isprintable() else None
    is_ours = path is None or Path(path).parent == Path(sysconfig.get_path("scripts"))
    if name == "iree-opt" and is_ours and (packaged := _packaged()):
        return Compiler((*packaged.words, *rest), " ".join([packaged.name, *map(shlex.quote, rest)]), timeout)
    if path is None:
        raise CompilerError(f"cannot find the compiler {name!r}. {HOW_TO_GET_ONE}")
    return Compiler((path, *rest), shlex.join([name, *rest]), timeout)
