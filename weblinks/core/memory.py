"""Tunes the garbage collector for work that makes millions of small objects and next to no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_memory() -> None:
    """Call it once in each process that does such work. `docs/performance.md` says what it saves."""
    gc.set_threshold(200_000, 2, 2)


@contextmanager
def no_collections() -> Iterator[None]:
    """Pauses the collector, for work that makes no cycles at all."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def skip_last_collections() -> None:
    """Spares Python its search for cycles at exit. Call it last, where no plugin may have left a file open."""
    gc.freeze()
