"""What the primers' exercises expect back."""

from numbers import Integral

from irkit.judge.exercise.guard import Returns

BOOLEAN = Returns("`True` or `False`", lambda result: type(result).__name__ == "bool")  # NumPy's too.
INTEGER = Returns("a whole number", lambda result: isinstance(result, Integral))
