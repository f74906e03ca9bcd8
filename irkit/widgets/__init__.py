"""What a lesson shows and asks: editors, steppers, explorers, predictions, and the judge's answers."""

from irkit.widgets.copy_lab import CopyLab
from irkit.widgets.explorer import Explorer
from irkit.widgets.first_bug import FirstBug
from irkit.widgets.judging import judge
from irkit.widgets.mystery import Hunt
from irkit.widgets.pinning import pin, pin_solution
from irkit.widgets.playground import Playground
from irkit.widgets.questions import hints, predict
from irkit.widgets.stepper import Stepper
from irkit.widgets.stride_lab import StrideLab
from irkit.widgets.type_sets import TypeSets
