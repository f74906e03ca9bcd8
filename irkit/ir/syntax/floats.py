"""Writing a float with the digits that LLVM would choose."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal


def decimal_digits(value: float, precision: int, reads_back: Callable[[float], bool]) -> str | None:
    """Six digits if they read back as the same number, else `precision` digits. None: write the bits instead."""
    if reads_back(short := float(_rounded(value, 6))):
        return f"{short:.6e}"
    full = _rounded(value, precision)
    digits = len(full.as_tuple().digits)
    if not -4 < full.adjusted() < min(digits + 3, precision):
        return f"{full:.{max(digits - 1, 1)}E}"
    return f"{full:f}" if "." in f"{full:f}" else None


def _rounded(value: float, digits: int) -> Decimal:
    """As LLVM rounds: it first cuts off the digits that a count of bits suggests are spare, often one too many."""
    numerator, denominator = abs(value).as_integer_ratio()
    places = denominator.bit_length() - 1
    exact = numerator * 5**places
    spare = max(0, exact.bit_length() - (digits * 196 + 58) // 59) * 59 // 196
    cut = Decimal(f"{exact // 10**spare}e{spare - places}").copy_sign(Decimal.from_float(value))
    return Context(digits, ROUND_HALF_UP).normalize(cut)
