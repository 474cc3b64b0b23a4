"""A job's private folder. What goes there is unredacted, so it must not outlast the job."""

import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class Scratch:
    """Locked while in use, which is how the next job knows a killed one's folder."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        for folder in filter(Path.is_dir, parent.iterdir()):
            with suppress(Timeout), _lock(folder).acquire(blocking=False):
                _remove(folder)
        self.path = parent / uuid4().hex
        self._lock = _lock(self.path)
        self._lock.acquire()
        self.path.mkdir()

    def close(self) -> None:
        _remove(self.path)
        self._lock.release()


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)
