"""Keeping Python's cycle collector from searching a large program again and again while it is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_full_collections() -> Iterator[None]:
    """New garbage is still found. Only the search of every old object waits, since IR mostly stays alive."""
    young, middle, old = gc.get_threshold()
    try:
        gc.set_threshold(young, middle, 2**31 - 1)
        yield
    finally:
        gc.set_threshold(young, middle, old)
