"""Derived tables on disk: one immutable Parquet file a build, named after what went into it.

Jobs that run side by side therefore never wait for each other's builds, or see one half done.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock
from uuid import uuid4

from filelock import FileLock

from goldgate.tables.atomic import place_once

GRACE_SECONDS = 30 * 60  # A build that was wanted lately may soon be wanted again.
_DRAFTS = "drafts"


class TableStore:
    """A job marks each file that it uses in its scratch folder, and no marked file is pruned.

    `scratch` is this job's. The other jobs' folders are beside it, and go when those jobs end.
    """

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self._scratch = scratch
        # So that no file is marked between a look at its marks and its deletion.
        self._marking = FileLock(root.with_suffix(".lock"))
        self._in_turn = Lock()  # A thread that met the file's lock would sleep before a second try.

    def path(self, name: str, recipe: str, inputs: str) -> Path:
        return self.root / name / f"{recipe}-{inputs}.parquet"

    def claim(self, path: Path) -> bool:
        """Whether that build exists. If so, it stays until this job ends."""
        self._mark(path)
        try:
            os.utime(path)
        except FileNotFoundError:
            return False
        return True

    def newest(self, name: str, recipe: str = "*") -> Path | None:
        """Claims the build that was last used."""
        builds = self._last_used(self.root / name, f"{recipe}-*.parquet")
        return next(filter(self.claim, sorted(builds, key=builds.__getitem__, reverse=True)), None)

    def draft(self, name: str) -> Path:
        """It goes with the job's folder, even if Ctrl-C cuts short whoever would delete it."""
        (folder := self._scratch / _DRAFTS).mkdir(exist_ok=True)
        return folder / f"{name}.{uuid4().hex}.draft"

    def accept(self, draft: Path, path: Path) -> None:
        self._mark(path)
        place_once(draft, path)
        self._prune(path.parent)

    def prune(self) -> int:
        """Deletes what is past its grace, except each table's newest build. Returns how many."""
        return sum(map(self._prune, self.root.glob("*")))

    def discard(self) -> None:
        """Every job's drafts go first, or one could still become a build."""
        for folder in (*self._scratch.parent.glob(f"*/{_DRAFTS}"), self.root):
            shutil.rmtree(folder, ignore_errors=True)

    def _prune(self, folder: Path) -> int:
        with self._in_turn, self._marking:
            used = self._last_used(folder, "*")
            builds = (file for file in used if file.suffix == ".parquet")
            newest = max(builds, key=used.__getitem__, default=None)
            old = {file for file, at in used.items() if at < time.time() - GRACE_SECONDS}
            stale = [file for file in old if file != newest and not self._is_marked(file)]
            for file in stale:
                file.unlink(missing_ok=True)
        return len(stale)

    def _mark(self, file: Path) -> None:
        with self._in_turn, self._marking:
            (self._scratch / _mark_name(file)).touch()

    def _is_marked(self, file: Path) -> bool:
        return any((job / _mark_name(file)).exists() for job in self._scratch.parent.iterdir())

    def _last_used(self, folder: Path, pattern: str) -> dict[Path, float]:
        times = {}
        for file in folder.glob(pattern):
            with suppress(FileNotFoundError):
                times[file] = file.stat().st_mtime
        return times


def _mark_name(file: Path) -> str:
    return f"{file.parent.name}.{file.stem}.in-use"
