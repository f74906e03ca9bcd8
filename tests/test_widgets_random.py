"""Each widget under random use. A fault in irkit raises, and so fails the test."""

import random
import re

import ipywidgets as w
import pytest
from panels import PANELS, controls, upload

from irkit.bugs import BUGS
from irkit.ir import print_ir
from irkit.judge.generator import generate
from irkit.widgets import Playground

NUMBERS = ["0", "1", "1", "2", "3", "8", "?", "?", "?", "33", "100000", "9223372036854775807"]
ELEMENTS = ["f32", "f32", "f32", "f16", "bf16", "i1", "i32", "index", "f80", "complex<f32>", "vector<2xf32>"]
DATA = [
    "",
    "1",
    "[[1,2],[3]]",
    "None",
    "9" * 23,
    "'a'",
    "{1: 2}",
    "[]",
    "[[]]",
    "1e999",
    "1j",
    "[1, 2], 0",
    "...",
    "][",
]
FLAGS = ["", "-", "--", "canonicalize", "a(", "'", "--bug=", "--bug=cast-chain", "builtin.module(canonicalize)", "{}"]


def random_type(rng, kind):
    rank = rng.choice([0, 1, 1, 2, 2, 2, 3, 4, 5])
    if rng.random() < 0.08:
        return f"{kind}<*x{rng.choice(ELEMENTS)}>"
    signed = [*NUMBERS, "-1", "-4"]
    strided = f", strided<[{', '.join(rng.choices(signed, k=rank))}], offset: {rng.choice(signed)}>"
    dims = ", ".join(f"d{n}" for n in range(rank))
    mapped = f", affine_map<({dims}) -> ({dims} mod 2)>"
    tail = rng.choice(["", "", ', "packed"'] if kind == "tensor" else ["", strided, strided, ", 1", mapped])
    return f"{kind}<{''.join(f'{size}x' for size in rng.choices(NUMBERS, k=rank))}{rng.choice(ELEMENTS)}{tail}>"


def random_edit(rng, program):
    """Mostly one that still parses: a number or a type changes wherever it stands."""
    words = re.findall(r"(?<=[<x\[ ])(?:\d+|\?)|f32|%\w+", program)
    if not words or rng.random() < 0.15:
        return rng.choice([bug.example for bug in BUGS.values()] + [print_ir(generate(rng.randrange(1000))), ""])
    old = rng.choice(words)
    new = rng.choice(words if old[0] == "%" else ELEMENTS if old == "f32" else NUMBERS)
    return re.sub(rf"(?<![\dfi]){re.escape(old)}(?!\d)", new, program, count=rng.choice([0, 0, 1]))


def random_text(rng, box):
    if isinstance(box, w.Textarea):
        return random_edit(rng, box.value)
    if box.description in ("Data", "Passes"):
        return rng.choice(DATA if box.description == "Data" else FLAGS)
    return random_type(rng, "tensor" if box.value.startswith("tensor") else "memref")


def use(rng, panel, control):
    if isinstance(control, w.Button):
        control.click()
    elif isinstance(control, w.Checkbox):
        control.value = not control.value
    elif isinstance(control, w.IntSlider):
        control.value = rng.randint(control.min, control.max)
    elif isinstance(control, w.Text | w.Textarea):
        control.value = random_text(rng, control)
    elif control.description != "Compiler" or not isinstance(panel, Playground):  # Real ones are slow.
        control.index = rng.randrange(len(control.options))


@pytest.mark.parametrize("name", PANELS)
def test_random_use_meets_no_fault_and_leaves_no_old_picture(name, seed=0, moves=150):
    rng, panel = random.Random(seed), PANELS[name]()
    for _ in range(moves):
        live = [control for control in controls(panel) if not control.disabled]
        weights = [4 if isinstance(control, w.Text | w.Textarea) else 1 for control in live]
        (control,) = rng.choices(live, weights)
        use(rng, panel, control)
        shown = panel.screen.value
        assert "fault in irkit" not in shown
        panel.refresh()
        assert panel.screen.value == shown, f"{control!r} left an old picture"


@pytest.mark.parametrize("name", [name for name in PANELS if name not in ("first bug", "copies", "stepper", "trips")])
def test_no_order_of_clicks_loses_a_typed_text(name):
    rng, panel = random.Random(1), PANELS[name]()
    box = next(control for control in controls(panel) if isinstance(control, w.Text | w.Textarea))
    typed = set()
    for number in range(4):
        typed.discard(box.value)  # To type over a text is to mean to lose it.
        box.value = f"tensor<1{number}xf32>"
        typed.add(box.value)
        for _ in range(12):
            if isinstance(panel, Playground) and rng.random() < 0.3:
                upload(panel, f"// File {rng.random()}".encode())
            clickable = [c for c in controls(panel) if not c.disabled and not isinstance(c, w.Text | w.Textarea)]
            use(rng, panel, rng.choice(clickable))
    panel = PANELS[name]()  # The cell is run again.
    box = next(control for control in controls(panel) if isinstance(control, w.Text | w.Textarea))
    undo = next(control for control in controls(panel) if control.tooltip == "Bring back my text")
    for _ in range(60):
        undo.click()
        typed.discard(box.value)
    assert not typed
