"""Tunes Python's garbage collector, in processes that are Goldgate's own."""

import atexit
import gc


def collect_less_often() -> None:
    """Importing makes a million lasting objects, which by default are searched again and again."""
    gc.set_threshold(10_000, 10, 50)
    atexit.register(gc.freeze)  # Or they are searched several times more on the way out.
