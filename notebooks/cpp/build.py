"""Build MoveCast.cpp as a plugin for mlir-opt-22, run it on flip.mlir, and judge what comes out."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
LLVM = Path("/usr/lib/llvm-22")  # Where Debian and Ubuntu put it. Change this for a build of your own.
PLUGIN, AFTER = ".build/MoveCast.so", ".build/after.mlir"
NEEDS = {  # Each package, and a file that it brings.
    "g++": shutil.which("g++"),
    "mlir-22-tools": LLVM / "bin/mlir-opt",
    "libmlir-22-dev": LLVM / "include/mlir/Pass/Pass.h",
    "llvm-22-dev": LLVM / "include/llvm/ADT/StringRef.h",
    "llvm-22-tools": LLVM / "bin/lit",
}
IRKIT = [sys.executable, "-c", "import sys; from irkit.cli.main import main; sys.exit(main())"]
PASS = [f"--load-pass-plugin={PLUGIN}", "--pass-pipeline=builtin.module(move-cast)"]
STEPS = {  # What it means if the command fails, and the command.
    "It does not compile.": [
        *("g++", "-std=c++17", "-shared", "-fPIC", "-fmax-errors=3"),
        *(f"-I{LLVM}/include", "MoveCast.cpp", "-o", PLUGIN),
    ],
    "mlir-opt fails with your pass.": [f"{LLVM}/bin/mlir-opt", "flip.mlir", *PASS, "-o", AFTER],
    "irkit check does not accept the output.": ["irkit", "check", "flip.mlir", AFTER],
    "The laws hold, but a lit test fails.": [f"{LLVM}/bin/lit", "-v", f"-Dtools={LLVM}/bin", "."],
}


def build() -> str | None:
    """What went wrong, if anything did."""
    if missing := [package for package, file in NEEDS.items() if not file or not Path(file).exists()]:
        return (
            f"This machine lacks {', '.join(missing)}. On Debian or Ubuntu: sudo apt install {' '.join(missing)}\n"
            "Elsewhere, set LLVM at the top of cpp/build.py to your own MLIR 22. A browser tab alone cannot build C++."
        )
    (HERE / ".build").mkdir(exist_ok=True)
    for trouble, words in STEPS.items():
        print(f"$ {shlex.join(words)}", flush=True)
        command = [*IRKIT, *words[1:]] if words[0] == "irkit" else words
        done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, errors="replace")
        print(done.stdout + done.stderr, end="", flush=True)
        if done.returncode:
            return trouble
    return None


if __name__ == "__main__":
    trouble = build()
    print(
        f"\nStopped. {trouble}"
        if trouble
        else f"\n{(HERE / AFTER).read_text()}All is well. That is your pass's output."
    )
    if trouble and "IPython" not in sys.modules:  # Under %run, an exit status would show as a traceback.
        sys.exit(1)
