"""What the builder needs of a lake. `goldgate.lake` supplies it, and is not imported from here."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from goldgate.tables.catalog import Table
from goldgate.tables.store import TableStore


class Site(Protocol):
    """The place that all jobs on one lake share."""

    builds: TableStore

    def exclusive(self, work: str) -> AbstractContextManager[object]:
        """A lock between all jobs on this lake. One that dies cannot keep it."""

    def set_once(self, name: str, text: str) -> str:
        """The text that the first caller gave for that name."""

    def require_home(self) -> None:
        """Refuses, unless this is the `data_dir` with the warehouse, the report and the exports."""


class Source(Protocol):
    @property
    def storage(self) -> Site: ...

    def scratch(self) -> Path: ...

    def refresh(self) -> None: ...

    def version(self, name: str) -> str: ...

    def version_now(self, name: str) -> str: ...

    def files(self, name: str) -> list[Path]: ...

    def select_sql(self, table: Table) -> str: ...

    def append(self, name: str, rows: pa.Table) -> None: ...
