"""The ways in which a run can end with no result."""

from irkit.ir import Diagnostic


class UndefinedBehaviour(Diagnostic):
    """The program did something that has no meaning, such as a false cast. Real code may then do anything."""


class NoMeaning(Diagnostic):
    """The function was undefined on every input that was tried. The message and the place are those of one try."""


class CannotRun(Diagnostic):
    """The program may be fine, but it is past what the interpreter knows or is willing to hold."""


class PastLimit(CannotRun):
    """The run is too long or too large. One on a smaller input might not be."""
