"""A tensor or memref type that can be dragged or typed. The text is the truth, and the sliders follow it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import ipywidgets as w
from traitlets import Int

from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    Dim,
    MemRefType,
    ParseError,
    RankedTensorType,
    RankedType,
    ShapedType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    parse_type,
    shape_of,
)
from irkit.widgets.panel import Nonsense, line_up
from irkit.widgets.typed import Typed

MAX_SLIDERS = 4  # A higher rank can be typed.
ELEMENT_TYPES = ["f16", "bf16", "f32", "f64", "i8", "i32"]


class Choices:
    """A menu or a slider with some usual values. A value that was typed joins them, in order, while it lasts."""

    value: Any

    def __init__(self, usual: Iterable[object], **kwargs: Any) -> None:
        self.usual = list(usual)
        self.options: tuple[tuple[str, object], ...]
        super().__init__(options=_labelled(self.usual), **kwargs)  # type: ignore[call-arg]

    def show(self, value: object) -> None:
        is_usual = value in self.usual
        if not is_usual or len(self.options) != len(self.usual):
            options = _labelled(self.usual if is_usual else [*self.usual, value])
            if options != self.options:
                self.index = 0  # The browser would pull a position past the new end back, and send that as a move.
                self.options = options
        self.value = value


def _labelled(values: list[object]) -> tuple[tuple[str, object], ...]:
    numbers = sorted(value for value in values if isinstance(value, int))
    return tuple((str(value), value) for value in (*(v for v in values if not isinstance(v, int)), *numbers))


class Menu(Choices, w.Dropdown):  # type: ignore[misc]
    pass


class NumberSlider(Choices, w.SelectionSlider):  # type: ignore[misc]
    """Its leftmost position is `?`."""

    # By default the kernel echoes each move to the browser, and the new picture has to queue behind that message.
    index = Int().tag(sync=True, echo_update=False)

    def __init__(self, numbers: range, value: Dim = DYNAMIC, **kwargs: Any) -> None:
        super().__init__([DYNAMIC, *numbers], value=value, **kwargs)


class TypeEditor(w.VBox):  # type: ignore[misc]
    """`text.value` is the type as MLIR text. It stays a tensor or a memref, whichever it starts as."""

    def __init__(self, name: str, type: ShapedType | str) -> None:
        self.name, self.text = name, w.Text(str(type), description=name)
        self.typed = Typed(self.text, f"{name} {type}", label="Undo")
        self.kind = TensorType if str(type).startswith("tensor") else BaseMemRefType
        self.rank = Menu(["*", *range(MAX_SLIDERS + 1)], tooltip=f"rank of {name}")
        self.element = Menu(ELEMENT_TYPES, tooltip=f"element type of {name}")
        self.sizes = [NumberSlider(range(1, 9), tooltip=f"size {dim} of {name}") for dim in range(MAX_SLIDERS)]
        self.size_row = line_up(w.Label("sizes"), css="irkit-numbers")
        self.strides: list[NumberSlider] = []
        self._following = False
        self._last: Any = None  # The last type that made sense.
        self._edits(self.rank, self._with_rank)
        self._edits(self.element, lambda type: replace(type, element_type=parse_type(self.element.value)))
        for slider in self.sizes:
            self._edits(slider, lambda type: type.with_shape(size.value for size in self.sizes[: type.rank]))
        top, rows = [w.Label("rank"), self.rank, w.Label("of", layout={"width": "auto"}), self.element], [self.size_row]
        if self.kind is BaseMemRefType:
            self.strides = [NumberSlider(range(13), tooltip=f"stride {dim} of {name}") for dim in range(MAX_SLIDERS)]
            self.offset = NumberSlider(range(13), description="offset", tooltip=f"offset of {name}")
            self.strided = w.Checkbox(description="strided", indent=False, tooltip="Unticked: row-major, at offset 0")
            self.stride_row = line_up(w.Label("strides"), css="irkit-numbers")
            self._edits(self.strided, self._toggle_layout)
            for slider in (*self.strides, self.offset):
                self._edits(slider, self._with_layout)
            top, rows = [*top, self.strided, self.offset], [*rows, self.stride_row]
        super().__init__([line_up(self.text, self.typed.button), line_up(*top, css="irkit-numbers"), *rows])
        self.add_class("irkit-editor")
        self.text.observe(lambda _: self._follow_text(), "value")
        self._follow_text()

    @property
    def type(self) -> Any:
        """The type in the text box. Raises `Nonsense` if there is none."""
        if self._last and self._last.text == self.text.value:
            return self._last
        try:
            type = parse_type(self.text.value)
        except ParseError as error:
            column = f", column {error.location.column}" if error.location else ""
            raise Nonsense(f"In the box `{self.name}`{column}: {error.message}.") from None
        if not isinstance(type, self.kind):
            word = "tensor" if self.kind is TensorType else "memref"
            raise Nonsense(f"The box `{self.name}` needs a {word} type, such as `{word}<2x?xf32>`, and has `{type}`.")
        return type

    def load(self, type: ShapedType | str) -> None:
        self.typed.replace(str(type))
        self._follow_text()

    def _edits(self, control: w.Widget, edit: Callable[[Any], ShapedType]) -> None:
        """A control edits the last type that made sense, so moving it also repairs a mistyped text."""

        def moved(change: object) -> None:
            if not self._following:
                self._last = edit(self._last)
                with self._follow(in_hand=control), self.text.hold_sync():  # The picture goes to the browser first.
                    self.typed.replace(self._last.text)

        control.observe(moved, "value")

    def _with_rank(self, type: Any) -> ShapedType:
        is_tensor, rank = self.kind is TensorType, self.rank.value
        if rank == "*":
            return (
                UnrankedTensorType(type.element_type)
                if is_tensor
                else UnrankedMemRefType(type.element_type, type.memory_space)
            )
        shape = (*(shape_of(type) or ()), *[DYNAMIC] * rank)[:rank]
        if is_tensor:
            return RankedTensorType(shape, type.element_type, getattr(type, "encoding", None))
        layout = (
            StridedLayout((*type.strides, *[DYNAMIC] * rank)[:rank], type.offset)
            if getattr(type, "layout", None)
            else None
        )
        return MemRefType(shape, type.element_type, layout, type.memory_space)

    def _with_layout(self, type: MemRefType) -> MemRefType:
        strides = tuple(slider.value for slider in self.stride_row.children[1:]) or type.strides
        return replace(type, layout=StridedLayout(strides, self.offset.value))

    def _toggle_layout(self, type: MemRefType) -> MemRefType:
        return self._with_layout(type) if self.strided.value else replace(type, layout=None)

    def _follow_text(self) -> None:
        if not self._following:
            with suppress(Nonsense), self._follow():  # The panel explains nonsense.
                self._last = self.type

    @contextmanager
    def _follow(self, in_hand: w.Widget | None = None) -> Iterator[None]:
        """Change the type, and then set the controls to it without taking that for an edit."""
        self._following = True
        try:
            yield
            for control, value in self._show(self._last):
                if control is not in_hand:  # Its scale must not change under the hand.
                    control.show(value)
        finally:
            self._following = False

    def _show(self, type: ShapedType) -> Iterator[tuple[Any, object]]:
        """Lay out the controls that `type` needs, and give the value of each."""
        shape = shape_of(type) or ()
        yield self.rank, len(shape) if isinstance(type, RankedType) else "*"
        yield self.element, str(type.element_type)
        yield from _fill_row(self.size_row, self.sizes, shape)
        if self.strides:
            yield from _fill_row(self.stride_row, self.strides, type.strides if isinstance(type, MemRefType) else ())
            self.strided.disabled = self.offset.disabled = not isinstance(type, MemRefType)
            self.strided.value = getattr(type, "layout", None) is not None
            yield self.offset, getattr(type, "offset", DYNAMIC)


def _fill_row(row: w.HBox, sliders: list[NumberSlider], numbers: Sequence[Dim]) -> Iterator[tuple[NumberSlider, Dim]]:
    used = sliders[: len(numbers)] if len(numbers) <= MAX_SLIDERS else []
    yield from zip(used, numbers, strict=False)
    row.children = (row.children[0], *used)
