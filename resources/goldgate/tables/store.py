"""Derived tables on disk: one immutable Parquet file a build, named after what went into it.

Jobs that run side by side therefore need no lock, and never see each other's half-built work.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from goldgate.lake.atomic import place_once

GRACE_SECONDS = 30 * 60  # Another job may still be reading an older build.


class TableStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str, recipe: str, inputs: str) -> Path:
        return self.root / name / f"{recipe}-{inputs}.parquet"

    def claim(self, path: Path) -> bool:
        """Whether that build exists. If so, it is marked as in use."""
        try:
            os.utime(path)
        except FileNotFoundError:
            return False
        return True

    def newest(self, name: str, recipe: str = "*") -> Path | None:
        builds = self._last_used(name, f"{recipe}-*.parquet")
        return max(builds, key=builds.__getitem__, default=None)

    def draft(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name / f"{uuid4().hex}.draft"

    def accept(self, draft: Path, path: Path) -> None:
        place_once(draft, path)
        for build, used_at in self._last_used(path.parent.name, "*").items():
            if used_at < time.time() - GRACE_SECONDS and build != path:
                build.unlink(missing_ok=True)

    def prune(self) -> int:
        """Deletes what is past its grace, except each table's newest build. Returns how many."""
        stale = [
            build
            for folder in self.root.glob("*")
            for build, used_at in self._last_used(folder.name, "*").items()
            if used_at < time.time() - GRACE_SECONDS and build != self.newest(folder.name)
        ]
        for build in stale:
            build.unlink(missing_ok=True)
        return len(stale)

    def discard(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def _last_used(self, name: str, pattern: str) -> dict[Path, float]:
        times = {}
        for build in (self.root / name).glob(pattern):
            with suppress(FileNotFoundError):
                times[build] = build.stat().st_mtime
        return times
