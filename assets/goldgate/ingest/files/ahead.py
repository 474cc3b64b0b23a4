"""Lets a command parse the policy's files on another core, while Dagster starts."""

from concurrent.futures import Future, ThreadPoolExecutor
from weakref import WeakKeyDictionary

from goldgate.ingest.files.ratings import Ratings, read_ratings
from goldgate.policy import Policy
from goldgate.project import Project

_begun = WeakKeyDictionary[Project, Future[dict[str, Ratings]]]()


def begin_reading(project: Project) -> None:
    pool = ThreadPoolExecutor(1)
    _begun[project] = pool.submit(_read, project.policy)
    pool.shutdown(wait=False)


def ratings_by_file(project: Project) -> dict[str, Ratings]:
    """What was begun is given once, with any error that it met."""
    begun = _begun.pop(project, None)
    return begun.result() if begun else _read(project.policy)


def _read(policy: Policy) -> dict[str, Ratings]:
    return {
        file.name: read_ratings(file, policy.folder, policy.rubric, policy.segments)
        for file in policy.files
    }
