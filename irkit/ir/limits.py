"""The largest inputs that irkit reads. Anything past them is refused at once, with a diagnostic."""

MAX_FILE_BYTES = 32 << 20  # Also bounds the text that aliases may expand to.
MAX_NESTING = 64  # Regions, types and attributes inside one another.
MAX_RANK = 64
MAX_AFFINE_TERMS = 200  # In one result of a map.
MAX_DIGITS = 100
MAX_INT64 = 2**63 - 1  # Sizes, strides and offsets are 64-bit, as in MLIR.
