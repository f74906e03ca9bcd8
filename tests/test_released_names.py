"""Each name that the notebooks, the docs and the pasted solutions of release 0.1.0 use is still there."""

from pathlib import Path
from pkgutil import resolve_name

import pytest

NAMES = (Path(__file__).parent / "data/released_names.txt").read_text(encoding="utf-8").split()


@pytest.mark.parametrize("name", NAMES)
def test_a_released_name_can_be_imported(name):
    assert resolve_name(name) is not None
