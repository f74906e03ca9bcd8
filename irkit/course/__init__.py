"""The course as files and as an install: a learner's copy and progress, the static site and the set-up check."""

from irkit.course.health import doctor
from irkit.course.standing import progress

__all__ = ["doctor", "progress"]
