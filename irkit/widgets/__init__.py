"""What a lesson shows and asks: editors, steppers, explorers, predictions, and the judge's answers.

Each name loads on first use, so that a lesson does not wait for the widgets of the others.
"""

from importlib import import_module
from typing import Any

MODULES = {
    "CopyLab": "copy_lab",
    "Explorer": "explorer",
    "FirstBug": "first_bug",
    "Hunt": "mystery",
    "LoopExplorer": "trips",
    "MapPicker": "map_picker",
    "Playground": "playground",
    "RegroupExplorer": "regroup_explorer",
    "ReshapeLab": "reshape_lab",
    "Stepper": "stepper",
    "StrideLab": "stride_lab",
    "Trips": "trips",
    "TypeSets": "type_sets",
    "hints": "questions",
    "judge": "judging",
    "pin": "pinning",
    "pin_solution": "pinning",
    "predict": "questions",
}
__all__ = list(MODULES)


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
