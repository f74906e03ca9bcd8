"""The course as files and as an install: a learner's copy, the static site and the set-up check."""

from irkit.course.health import doctor

__all__ = ["doctor"]
