"""The outcome of a check, and what was tried."""

from collections import defaultdict
from dataclasses import dataclass, field

from irkit.ir import Diagnostic, ModuleOp
from irkit.judge.errors import NoMeaning, UndefinedBehaviour
from irkit.judge.inputs.fillings import DESCRIPTIONS
from irkit.judge.inputs.search import Trial
from irkit.judge.laws import Failure
from irkit.judge.memory import Contents, View
from irkit.support.words import plural


@dataclass
class Report:
    """A failure, or the reason why there is no verdict, or neither: no difference within the bounds."""

    before: ModuleOp | None = None
    after: ModuleOp | None = None  # None if the passes did not finish.
    error: Diagnostic | None = None  # What stopped them.
    failure: Failure | None = None
    undefined: UndefinedBehaviour | None = None  # What `after` met, if that is the failure.
    undecided: str | None = None
    meaningless: NoMeaning | None = None  # Why `before` was undefined on every input, if that left it undecided.
    rounding: bool = False  # Floats differed, but only where `before` allows another rounding.
    tried: int = 0  # Inputs on which `before` was defined.
    too_large: int = 0  # Others, given up at a limit.
    numbers: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # Sizes, ranks, indices.
    fillings: dict[str, None] = field(default_factory=dict)
    overlapped: bool = False
    assumes_outside: bool = False
    saw_defined: bool = False  # Did `before` ever leave a defined element?

    def record(self, trial: Trial) -> None:
        self.tried += 1
        self.assumes_outside |= bool(trial.run.machine.outside_calls)
        views = [argument for argument in trial.arguments if isinstance(argument, View)]
        self.overlapped |= len({view.buffer for view in views}) < len(views)
        self.numbers["rank"].update(len(view.sizes) for view in views)
        self.numbers["size"].update(int(size) for view in views for size in view.sizes)
        self.numbers["index"].update(int(argument) for argument in trial.arguments if isinstance(argument, int))
        if views or any(isinstance(argument, Contents) for argument in trial.arguments):
            self.fillings[DESCRIPTIONS[trial.input.filling]] = None

    @property
    def passed(self) -> bool:
        return not self.failure and not self.undecided

    @property
    def bounds(self) -> str:
        """What was tried, as in "8 inputs, with rank 2 and sizes from 0 to 5"."""
        parts = [_range(name, numbers) for name, numbers in self.numbers.items() if numbers]
        if self.overlapped:
            parts.append("memrefs that overlap")
        inputs = plural(self.tried, "input") + (f", with {_listed(parts)}" if parts else "")
        return inputs + ("; each function with no body was played by a stand-in" if self.assumes_outside else "")

    @property
    def remarks(self) -> list[str]:
        """What else a reader needs in order to weigh a pass."""
        remarks = [
            (self.fillings, f"Elements were {_listed(list(self.fillings))}."),
            (self.rounding, "Some floats differ in rounding alone, where a fastmath flag or the op itself allows it."),
            (self.too_large, f"{plural(self.too_large, 'more input')} took too long or too much memory."),
            (not self.saw_defined, "The original leaves no defined element, so no values were compared."),
        ]
        return [remark for applies, remark in remarks if applies]

    def __repr__(self) -> str:
        if self.failure:
            return str(self.failure)
        return f"Undecided: {self.undecided}" if self.undecided else f"No difference on {self.bounds}."


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _range(name: str, numbers: set[int]) -> str:
    """A few far numbers would make the range say more than is so. They are counted apart."""
    near = sorted(number for number in numbers if abs(number) < 2**31) or sorted(numbers)
    plural = "indices" if name == "index" else f"{name}s"
    span = f"{name} {near[0]}" if len(near) == 1 else f"{plural} from {near[0]} to {near[-1]}"
    return span + (f" (and {len(numbers) - len(near)} beyond 32 bits)" if len(near) < len(numbers) else "")
