"""Lets a command parse the policy's files on another core, while Dagster starts."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from weakref import WeakKeyDictionary

from goldgate.ingest.files.ratings import Ratings, read_ratings
from goldgate.policy import Policy
from goldgate.project import Project

_Stamps = list[tuple[int, int, int]]
_begun = WeakKeyDictionary[Project, tuple[_Stamps | None, Future[dict[str, Ratings]]]]()


def begin_reading(project: Project) -> None:
    pool = ThreadPoolExecutor(1)
    _begun[project] = _stamps(project.policy), pool.submit(_read, project.policy)
    pool.shutdown(wait=False)


def ratings_by_file(project: Project) -> dict[str, Ratings]:
    """What was begun is given once, with any error that it met, unless a file has changed since."""
    stamps, begun = _begun.pop(project, (None, None))
    is_current = stamps and stamps == _stamps(project.policy)
    return begun.result() if begun and is_current else _read(project.policy)


def _stamps(policy: Policy) -> _Stamps | None:
    with suppress(OSError):
        stats = [file.path_in(policy.folder).stat() for file in policy.files]
        return [(stat.st_ino, stat.st_size, stat.st_ctime_ns) for stat in stats]
    return None


def _read(policy: Policy) -> dict[str, Ratings]:
    return {
        file.name: read_ratings(file, policy.folder, policy.rubric, policy.segments)
        for file in policy.files
    }
