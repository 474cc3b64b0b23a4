"""Where a lake is kept. This is the default, a folder; `bucket.py` has the alternative."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from goldgate.tables.atomic import replacing
from goldgate.tables.source import Site
from goldgate.tables.store import TableStore


class Storage(Site, Protocol):
    """Names are paths from the top of the lake."""

    location: str

    def holds(self, table: str) -> bool: ...

    def local_files(self, names: Sequence[str]) -> list[Path]:
        """Those files where DuckDB can read them, which it does without extensions."""

    def read(self, name: str) -> str | None: ...

    def delete(self, names: Sequence[str]) -> None: ...

    def set_once(self, name: str, initial: str) -> str:
        """The value that was stored first."""

    def replace(self, name: str, value: str) -> None:
        """A reader gets the old value or the new, never part of one."""


class Folder:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root = root
        self.location = str(root)
        self.builds = TableStore(root / "tables", scratch)

    def holds(self, table: str) -> bool:
        return (self._root / table).exists()

    def local_files(self, names: Sequence[str]) -> list[Path]:
        return [self._root / name for name in names]

    def read(self, name: str) -> str | None:
        path = self._root / name
        return path.read_text("utf-8", "replace").strip() if path.exists() else None

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            (self._root / name).unlink(missing_ok=True)

    def set_once(self, name: str, initial: str) -> str:
        path = self._root / name
        with self.exclusive("settings"):
            if not path.exists():
                self.replace(name, initial)
        return self.read(name) or ""

    def replace(self, name: str, value: str) -> None:
        with replacing(self._root / name) as draft:
            draft.write_text(value, "utf-8")

    def exclusive(self, work: str) -> FileLock:
        return FileLock(self._root / f"{work}.lock")

    def require_home(self) -> None:
        """A lake in a folder has only the `data_dir` that it is in."""
