"""Exercises: a learner's function is tried on every case of a stated space, and judged only by what it does."""

from irkit.judge.exercise.exercise import Case, Exercise, Finding, Verdict
from irkit.judge.exercise.rules import calls_at, rule_exercise, undone
