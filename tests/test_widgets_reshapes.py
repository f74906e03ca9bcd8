"""Lesson 12's pictures say what NumPy and the verifier say, and its prose what its widgets show."""

import re
from random import Random

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from panels import press

from irkit import parse
from irkit.bugs import BUGS
from irkit.draw.reshapes import show_results, show_walk
from irkit.widgets import RegroupExplorer, ReshapeLab

BUG = BUGS["reshape-regroup"]


def test_a_merge_is_a_view_just_when_numpys_is_and_the_code_verifies():
    random, lab, seen = Random(12), ReshapeLab(), set()
    for _ in range(80):
        rank = random.randint(2, 3)
        sizes, strides = random.choices([1, 2, 3], k=rank), random.choices([0, 1, 2, 3, 4, 6], k=rank)
        type = f"memref<{'x'.join(map(str, sizes))}xi8, strided<{strides}, offset: 1>>"
        lab.load({"view": type, "merge": [random.randrange(rank - 1), random.randrange(rank - 1)], "split": (0, 2)})
        view = as_strided(np.arange(1, 99, dtype=np.int8), sizes, strides)
        merged = view.reshape([np.prod([sizes[dim] for dim in group]) for group in lab.groups(rank)])
        is_view, said = np.shares_memory(view, merged), repr(lab)
        assert said.startswith("A view." if is_view else "This needs a copy."), type
        assert ("memref.copy" in said) != is_view
        assert not is_view or re.search(r"reshaped: .*; slots (.*)", said)[1] == str(merged.ravel().tolist())
        parse(f"func.func @f(%view: {type}) {{\n{said[said.index('%') :]}\nreturn\n}}")
        seen.add((is_view, "expand_shape" in said))
    assert len(seen) == 4


@pytest.mark.parametrize(
    ("view", "merge", "words"),
    [
        ("memref<3x3xf32, strided<[3, 1]>>", [0], "A view."),
        ("memref<2x2x3xf32, strided<[8, 3, 1]>>", [1], "A view."),
        ("memref<2x2x3xf32, strided<[8, 3, 1]>>", [0], "This needs a copy."),
        ("memref<2x2x3xf32, strided<[6, 3, 1]>>", [0], "A view."),
        ("memref<1x3xf32, strided<[4, 1]>>", [0], "A view."),
        ("memref<3x1xf32, strided<[4, 1]>>", [0], "A view."),
        ("memref<?x?xf32>", [0], "A view."),
        ("memref<?x3xf32, strided<[3, 1]>>", [0], "A view."),
        ("memref<3x?xf32, strided<[4, 1]>>", [0], "that is undefined behaviour"),
        ("memref<3x?xf32, strided<[2, 1]>>", [0], "With the numbers drawn here, it is a view"),
        ("memref<3x4xf32>", [], "Nothing is regrouped"),
        ("memref<*xf32>", [0], "a rank from 1 to 4"),
    ],
)
def test_the_labs_verdict(view, merge, words):
    lab = ReshapeLab()
    lab.load({"view": "memref<2x2x2xf32>", "merge": merge, "split": None})
    lab.editor.text.value = view
    assert words in repr(lab).partition("\n")[0]


def test_the_menu_says_so_when_nothing_is_split():
    lab = ReshapeLab()
    press(lab, "gaps")
    assert lab.split.label == "nothing"


def test_only_a_hop_unlike_the_first_is_red():
    arcs = re.findall(r'<g class="(\w+)[^>]*><path.*?>([+-]\d+)</text>', show_walk("walk", [0, 2, 4, 1, 3]).html)
    assert arcs == [("info", "+2"), ("info", "+2"), ("bad", "-3"), ("info", "+2")]


def test_the_elements_that_differ_are_the_marked_ones():
    data = np.arange(24).reshape(2, 3, 4)
    shown = show_results(data, data.reshape(6, 4), data.reshape(2, 12))

    def marked(css):
        return [int(n) for n in re.findall(rf'<g class="{css}">.*?>(\d+)</text>', shown.html)]

    assert (marked("marked good"), marked("marked bad")) == ([4, 5, 6, 7], [12, 13, 14, 15])
    assert len(marked("gap")) == 32
    assert "`result[1, 0]` is 12, and should be 4. Of the 24 indices, 4 now find" in shown.text


@pytest.mark.parametrize(
    ("rule", "source", "result", "verdict", "picture"),
    [
        ("faulty", "?x?x?", "?x?", "This breaks law 3", "The result is 2x12, and should be 6x4"),
        ("fixed", "?x?x?", "?x?", "Nothing changed", "the same, element by element"),
        ("faulty", "?x?x4", "?x4", "All is well", "the same, element by element"),
        ("faulty", "?x?", "?x?x?", "This breaks law 3", "there is no result: undefined behaviour"),
        ("faulty", "?x?x0", "?x0", "This breaks law 3", "The result is 6x0, and should be 5x0"),
        ("faulty", "2x3x4", "?x4", "That makes no sense yet", "Give each type a `?`, or neither"),
    ],
)
def test_the_explorers_picture_bears_out_its_verdict(rule, source, result, verdict, picture):
    explorer = RegroupExplorer(BUG)
    explorer.show_case({"source": f"tensor<{source}xi32>", "result": f"tensor<{result}xi32>"}, rule)
    assert repr(explorer).startswith(verdict) and picture in repr(explorer)
    press(explorer, "Reset")
    assert "The input: 2x3x4" in repr(explorer)
