"""One policy, with everything that it reads and writes. Assets and commands take this."""

from contextlib import AbstractContextManager, ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Self

from goldgate.api.budget import shared_folder
from goldgate.api.client import Api, Record
from goldgate.api.connection import Connection
from goldgate.api.workspace import find_project, project_with_id
from goldgate.errors import UsageError
from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.session import Tables

if TYPE_CHECKING:
    from goldgate.lake.delta import Lake


class Project:
    """Each part is opened on first use, and closed when the `with` block ends."""

    def __init__(self, policy: Policy, connection: Connection | None = None) -> None:
        self.policy = policy
        self._connection = connection
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @cached_property
    def api(self) -> Api:
        if not self.policy.langsmith:
            raise UsageError("This needs LangSmith, and the policy reads only files.")
        connection = self._connection or Connection.from_environment()
        budget = shared_folder(connection, fallback=self.policy.data_dir / "request_budget")
        api = Api(connection, self.policy.ingest, budget)
        return self._opened.enter_context(closing(api))

    @cached_property
    def lake(self) -> "Lake":
        from goldgate.lake.delta import Lake  # A first `doctor` need not wait for its imports.
        from goldgate.migrations import upgrade

        lake = Lake(self.policy.data_dir / "lake", self.policy.lake_url)
        self._opened.enter_context(closing(lake))
        upgrade(lake, self.policy)
        return lake

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.policy.redaction, self.lake.pseudonym_key())

    @cached_property
    def tables(self) -> Tables:
        return self._opened.enter_context(closing(Tables(self.policy, self.lake, self.redactor)))

    @cached_property
    def tracing_project(self) -> Record:
        """LangSmith's record of the project, once it is known to be the one in this lake.

        The policy may call it by any name that the lake has seen it under.
        """
        name = self.policy.project
        known = self.tables.value("select id from raw_projects where name = $name", name=name)
        found = (known and project_with_id(self.api, known)) or find_project(self.api, name)
        other = self.tables.value("select name from raw_projects where id != $id", id=found["id"])
        if other is not None:
            raise UsageError(
                f"{self.lake.storage.location} holds another LangSmith project, {other!r}. "
                f"Give each project its own {'lake_url' if self.policy.lake_url else 'data_dir'}."
            )
        return found

    @property
    def id(self) -> str:
        return str(self.tracing_project["id"])

    def exclusive(self, work: str) -> AbstractContextManager[object]:
        """A lock between jobs on this lake, on any machine. It is freed when its holder dies."""
        return self.lake.storage.exclusive(work)
