"""From the bytes of a file to its text."""

from irkit.ir.diagnostics import Diagnostic, Source
from irkit.ir.limits import MAX_FILE_BYTES


def decode(data: bytes, name: str) -> Source:
    if len(data) > MAX_FILE_BYTES:
        raise Diagnostic(f"{name} is larger than {MAX_FILE_BYTES >> 20} MiB, irkit's limit")
    if data.startswith(b"ML\xefR"):
        raise Diagnostic(f"{name} is MLIR bytecode; turn it into text with `mlir-opt --mlir-print-op-generic`")
    if b"\0" in data[:4]:
        raise Diagnostic(f"{name} is UTF-16 or not text; save it as UTF-8")
    return Source(data.decode("utf-8-sig", "surrogateescape"), name)
