"""From the bytes of a file to its text."""

from irkit.ir.diagnostics import Diagnostic, Source
from irkit.ir.limits import MAX_FILE_BYTES

NOT_TEXT = {
    b"ML\xefR": "is MLIR bytecode; turn it into text with `mlir-opt --mlir-print-op-generic`",
    b"\xff\xfe": "is UTF-16; save it as UTF-8",
    b"\xfe\xff": "is UTF-16; save it as UTF-8",
}


def decode(data: bytes, name: str) -> Source:
    if len(data) > MAX_FILE_BYTES:
        raise Diagnostic(f"{name} is larger than {MAX_FILE_BYTES >> 20} MiB, irkit's limit")
    for start, cause in NOT_TEXT.items():
        if data.startswith(start):
            raise Diagnostic(f"{name} {cause}")
    if b"\0" in data[:2]:
        raise Diagnostic(f"{name} has NUL bytes, so it is UTF-16 or not text; save it as UTF-8")
    return Source(data.decode("utf-8-sig", "surrogateescape"), name)
