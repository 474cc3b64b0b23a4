"""Keeps a checksum of each of the lake's data files, and refuses a file that no longer has it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from goldgate.errors import GoldgateError
from goldgate.errors.explaining import damaged, missing
from goldgate.lake.storage import Storage
from goldgate.tables.checksums import checksum


class CheckedFiles:
    """A file that has no checksum yet, such as an earlier release's, gets one at its first use."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._passed: set[tuple[str, int]] = set()

    def local(self, names: Sequence[str]) -> list[Path]:
        paths = self._storage.local_files(names)
        for name, path in zip(names, paths, strict=True):
            try:
                self._check(name, path)
            except FileNotFoundError:
                raise GoldgateError(missing(f"{self._storage.location}/{name}")) from None
        return paths

    def drop(self, names: Iterable[str]) -> None:
        self._storage.delete(list(map(_kept_at, names)))

    def _check(self, name: str, path: Path) -> None:
        if (state := (name, path.stat().st_mtime_ns)) in self._passed:
            return
        found, expected = checksum(path), self._storage.read(_kept_at(name))
        if expected is None:
            self._storage.replace(_kept_at(name), found)
        elif found != expected:
            file = f"{self._storage.location}/{name}"
            raise GoldgateError(damaged(f"{file}, which has changed since it was written"))
        self._passed.add(state)


def _kept_at(name: str) -> str:
    return f"checksums/{name}.crc32"
