"""Tunes the interpreter, in processes that are Goldgate's own."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def tune_process() -> None:
    # Importing makes a million lasting objects, which by default are searched again and again.
    gc.set_threshold(10_000, 10, 50)
    atexit.register(gc.freeze)  # Or they are searched several times more on the way out.
    # After each product of arrays, OpenBLAS's idle threads would spin on cores that DuckDB needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@contextmanager
def importing() -> Iterator[None]:
    """What is made in the block lasts, so the garbage collector is spared it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
