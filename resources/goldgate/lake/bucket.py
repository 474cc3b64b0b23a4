"""A lake in S3-compatible storage, shared by several machines.

A job copies the files that it reads into its scratch folder. Nothing is cached beyond the job,
so erasing a run from the bucket erases it from every worker.
"""

import os
import re
import socket
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from uuid import uuid4

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import ObjectStore, from_url

from goldgate.errors import GoldgateError, UsageError
from goldgate.lake.leases import Leases
from goldgate.lake.storage import Folder
from goldgate.tables.atomic import drafting, place_once
from goldgate.tables.store import GRACE_SECONDS, TableStore

_DOWNLOADS_AT_ONCE = 16

# The S3 client panics on a value that fits in no URL or header.
_WORD = r"[!-~]*", "one word of ASCII, with no space or line ending"
_FORMS = {
    "AWS_ENDPOINT_URL": (r"https?://[\w.:\[\]-]+(/[!-~]*)?", "an http:// or https:// URL"),
    **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN", "AWS_REGION"), _WORD),
}


class Bucket:
    """The endpoint and the credentials come from the usual `AWS_*` variables."""

    def __init__(self, url: str, own: Folder, scratch: Path) -> None:
        self.location = url
        self._own = own
        self._copies = scratch / "copies"
        self._leases = Leases(url)
        for name, (form, wanted) in _FORMS.items():
            if name in os.environ and not re.fullmatch(form, os.environ[name], re.ASCII):
                raise UsageError(f"lake_url: {name} must be {wanted}.")
        try:
            self._objects = from_url(url)
            self._objects.list_with_delimiter()
        except (BaseError, OSError) as error:
            cause = str(error).splitlines()[0].rpartition(" - ")[2].partition(": <")[0]
            raise GoldgateError(
                f"lake_url: cannot read {url} ({cause}). Check that the bucket exists, and "
                "AWS_ENDPOINT_URL, AWS_ALLOW_HTTP and the AWS credentials."
            ) from None
        self.builds: TableStore = _SharedBuilds(self._objects, self._copies)

    def holds(self, table: str) -> bool:
        return any(self._objects.list(table, chunk_size=1))

    def local_files(self, names: Sequence[str]) -> list[Path]:
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            return list(pool.map(lambda name: _copy(self._objects, name, self._copies), names))

    def read(self, name: str) -> str | None:
        with suppress(FileNotFoundError):
            return bytes(self._objects.get(name).bytes()).decode(errors="replace").strip()
        return None

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                self._objects.delete(name)

    def set_once(self, name: str, initial: str) -> str:
        if (stored := self.read(name)) is not None:
            return stored
        self._require_conditional_writes()
        self._create(name, initial)
        return self.read(name) or ""

    def replace(self, name: str, value: str) -> None:
        self._objects.put(name, value.encode())

    def exclusive(self, work: str) -> AbstractContextManager[object]:
        return self._leases.holding(work)

    def require_home(self) -> None:
        """The first `data_dir` to ask is the home, so that `forget` knows of every file."""
        here = self._own.set_once("identity", f"{socket.gethostname()} ({uuid4().hex[:12]})")
        if (home := self.set_once("home", here)) != here:
            raise UsageError(
                f"This lake's warehouse and exports are in a data_dir on {home}. Run this there, "
                f"or move them here by deleting that data_dir and {self.location}/home."
            )

    def _create(self, name: str, text: str) -> bool:
        try:
            self._objects.put(name, text.encode(), mode="create")
        except AlreadyExistsError:
            return False
        return True

    def _require_conditional_writes(self) -> None:
        """Without them, two workers' Delta commits would silently overwrite each other."""
        if self._create("probe", "x") and self._create("probe", "x"):
            raise GoldgateError(
                f"lake_url: {self.location} ignores If-None-Match, so workers would lose each "
                "other's writes. Use a store with conditional writes."
            )


class _SharedBuilds(TableStore):
    """A table that one worker has built and checked is there for all.

    A job reads its own copy of a build, so pruning the bucket takes nothing from it.
    """

    def __init__(self, objects: ObjectStore, copies: Path) -> None:
        super().__init__(copies / "tables", copies.parent)
        self._objects = objects
        self._copies = copies

    def claim(self, path: Path) -> bool:
        with suppress(FileNotFoundError):
            _copy(self._objects, self._name(path), self._copies)
        return path.exists()

    def newest(self, name: str, recipe: str = "*") -> Path | None:
        stored = self._stored(self.root / name)
        builds = [build for build in stored if build.match(f"{recipe}-*.parquet")]
        return next(filter(self.claim, sorted(builds, key=stored.__getitem__, reverse=True)), None)

    def accept(self, draft: Path, path: Path) -> None:
        self._objects.put(self._name(path), draft)
        place_once(draft, path, is_scratch=True)
        self._prune(path.parent)

    def prune(self) -> int:
        return self._prune(self.root)

    def discard(self) -> None:
        self._objects.delete([self._name(build) for build in self._stored(self.root)])
        super().discard()

    def _prune(self, folder: Path) -> int:
        stored = self._stored(folder)
        newest = {build.parent: build for build in sorted(stored, key=stored.__getitem__)}
        old = {build for build, at in stored.items() if at < time.time() - GRACE_SECONDS}
        stale = old.difference(newest.values())
        self._objects.delete([self._name(build) for build in stale])
        return len(stale)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._copies).as_posix()

    def _stored(self, folder: Path) -> dict[Path, float]:
        listed = self._objects.list(self._name(folder)).collect()
        return {self._copies / each["path"]: each["last_modified"].timestamp() for each in listed}


def _copy(objects: ObjectStore, name: str, folder: Path) -> Path:
    """Delta's files and builds never change, so a copy is good for as long as it is wanted."""
    path = folder / name
    if not path.exists():
        with drafting(path) as draft:
            with draft.open("wb") as file:
                file.writelines(objects.get(name).stream())
            place_once(draft, path, is_scratch=True)
    return path
