"""Writes files so that a reader, or a crash, never meets half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path, *, has_lock: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block succeeds.

    With a lock that all writers of `path` take, any other draft is a killed job's, and is removed.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    for leftover in path.parent.glob(f".{'?' * 32}.{path.name}") if has_lock else ():
        leftover.unlink()
    draft = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
