"""Real MLIR bugs. Each file here that defines `BUG` is one, and needs no other registration."""

from importlib import import_module
from pkgutil import iter_modules

from irkit.bugs.bug import Bug

_modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
BUGS: dict[str, Bug] = {module.BUG.name: module.BUG for module in _modules if hasattr(module, "BUG")}
