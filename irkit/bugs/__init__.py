"""Real MLIR bugs. Each file here that defines `BUG` is one, and needs no other registration."""

from importlib import import_module
from pkgutil import iter_modules

from irkit.bugs.bug import Bug
from irkit.judge.exercise import Exercise

_modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
BUGS: dict[str, Bug] = {module.BUG.name: module.BUG for module in _modules if hasattr(module, "BUG")}
EXERCISES: dict[str, Exercise] = {
    exercise.name: exercise for bug in BUGS.values() for exercise in (bug.exercise, bug.stretch) if exercise
}
