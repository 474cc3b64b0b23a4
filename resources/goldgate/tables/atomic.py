"""Writes files so that no reader meets half of one, even after a crash or a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path, *, has_lock: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block succeeds.

    With a lock that all writers of `path` take, any other draft is a killed job's, and is removed.
    """
    for leftover in path.parent.glob(f".{'?' * 32}.{path.name}") if has_lock else ():
        leftover.unlink()
    with drafting(path) as draft:
        yield draft
        _flush(draft)
        draft.replace(path)
        _flush(path.parent)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def place_once(draft: Path, path: Path, *, is_scratch: bool = False) -> None:
    """The first to arrive stays. DuckDB fails on a file that is replaced during a query."""
    if not is_scratch:
        _flush(draft)  # A power cut may still lose the name, and then the file is made again.
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.hardlink_to(draft)
    draft.unlink()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
