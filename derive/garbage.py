"""A check makes millions of small objects and few cycles. Python's usual search for cycles would add a third to it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000  # between two searches


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Searches for cycles seldom within the block, then puts back the caller's setting."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < _ALLOCATIONS:  # it is off, or an outer block or another thread has seen to it
        yield
        return
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(usual)
