"""Lets a lake write to LangSmith only while it knows all that has been written there."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self
from uuid import uuid4

from goldgate.api.datasets import Datasets
from goldgate.errors import GoldgateError
from goldgate.lake.keys import changed_key, key_fingerprint, require_same_key
from goldgate.lake.loading import store, tombstone
from goldgate.mirror.journal import Entry, Journal, journals, start_journal
from goldgate.mirror.owned import FOLLOWED, regression_dataset
from goldgate.project import Project
from goldgate.tables.catalog import Table, catalog
from goldgate.tables.session import Row

_SENT, _JOURNALED = "raw_journal_entries", "raw_journaled"
_ROWS_PER_ENTRY = 1_000  # Every job reads the last entry.

_RESTORED = (
    "This lake is behind the dataset: it was restored from a backup, or a copy of it has written "
    "since."
)
_FOREIGN = (
    "Another lake wrote the dataset: either that lake was lost, or another deployment runs this "
    "policy with its own data_dir."
)


class CustodyError(GoldgateError):
    """LangSmith knows more than this lake does."""


@dataclass
class Custody:
    """Whoever writes entries holds the lock on publishing."""

    project: Project
    journal: Journal | None
    cause: str | None
    """Why this lake may not write."""

    @classmethod
    def of(cls, project: Project) -> Self:
        journal = _journal_for(project)
        return cls(project, journal, _cause(project, journal))

    @property
    def has_other_key(self) -> bool:
        last = self.journal.last if self.journal else None
        return last is not None and last.key != key_fingerprint(self.project.lake.storage)

    def require(self) -> Self:
        if self.cause:
            command = "goldgate recover" + (" --new-key" if self.has_other_key else "")
            keys = " Its pseudonym key differs too: put the old one back if you have it."
            raise CustodyError(
                f"{self.cause}{keys if self.has_other_key else ''} Nothing was written. If another "
                f"deployment is to go on, set write: false here. Otherwise run `{command}`."
            )
        if self.has_other_key:
            raise CustodyError(changed_key("the dataset"))
        return self

    def record(self) -> None:
        """Sends the rows that the journal lacks, if there are any.

        The id of a dataset is not worth a write of its own, and goes with the next entry.
        """
        names = {row["name"] for row in _unsent(self.project, self.journal)}
        if names - {FOLLOWED}:
            self.advance()

    def advance(
        self,
        dataset_id: str | None = None,
        approved: str | None = None,
        changing: Collection[str] = (),
    ) -> None:
        """Comes before each change to the dataset, and leaves every copy of the lake behind."""
        project, dataset = self.project, regression_dataset(self.project.policy)
        self.journal = self.journal or start_journal(
            Datasets(project.api.client), project.id, project.policy.project, dataset.name
        )
        rows, dataset_id = _unsent(project, self.journal), dataset_id or dataset.find(project)
        for at in range(0, len(rows) or 1, _ROWS_PER_ENTRY):
            portion, changed = rows[at : at + _ROWS_PER_ENTRY], [] if at else sorted(changing)
            self._append(self.journal, portion, dataset_id, approved, changed)
            store(project.tables, _JOURNALED, portion)

    def take_rows(self) -> None:
        """Gives the lake each of the journal's rows, as it last was."""
        latest: dict[str, dict[str, Row]] = defaultdict(dict)
        for entry in self.journal.entries() if self.journal else ():
            for name, row in entry.rows:
                latest[name][row["id"]] = row
        tables = self.project.tables
        for table in _outliving():
            own = {row["id"]: row["content"] for row in tables.rows(_as_json_sql(table))}
            rows = [row for id_, row in latest[table.name].items() if row != own.get(id_)]
            store(tables, table.name, rows)
            tombstone(tables, table.name, [row["id"] for row in rows if row["is_deleted"]])

    def _append(
        self,
        journal: Journal,
        rows: list[Row],
        dataset_id: str | None,
        approved: str | None,
        changing: list[str],
    ) -> None:
        project = self.project
        entry = Entry(
            number=journal.last.number + 1 if journal.last else 1,
            token=uuid4().hex,
            lake=_lake_id(project),
            key=key_fingerprint(project.lake.storage),
            dataset_name=project.policy.dataset.name,
            dataset_id=dataset_id,
            approved=approved,
            changing=changing,
            rows=[(row["name"], row["content"]) for row in rows],
        )
        store(project.tables, _SENT, [{"id": entry.token}])
        self.journal = journal.append(entry)
        if not (self.journal.last and self.journal.last.token == entry.token):
            self.cause = _cause(project, self.journal)
            self.require()
            raise GoldgateError("Another job wrote to the journal at the same moment. Run again.")


def require_custody(project: Project) -> None:
    """Comes before any write to LangSmith. Under `write: false`, only the key is checked."""
    if project.policy.write:
        Custody.of(project).require()
    require_same_key(project.lake.storage)


def _lake_id(project: Project) -> str:
    return project.lake.storage.set_once("lake_id", uuid4().hex)


def _journal_for(project: Project) -> Journal | None:
    """The one that speaks of this policy's dataset, or else this lake's own."""
    datasets = Datasets(project.api.client)
    written = [(each, each.last) for each in journals(datasets, project.id) if each.last]
    named = [each for each, last in written if last.dataset_name == project.policy.dataset.name]
    own = [each for each, last in written if last.lake == _lake_id(project)]
    if not named and written:
        dataset_id = regression_dataset(project.policy).find(project)
        named = [each for each, last in written if dataset_id and last.dataset_id == dataset_id]
    return next(iter([each for each in named if each in own] + named + own), None)


def _cause(project: Project, journal: Journal | None) -> str | None:
    tables = project.tables
    if journal and (last := journal.last):
        # Looked at after the journal, as another job on this lake may just have added to both.
        project.lake.version_now(_SENT)
        if tables.value(f"select true from {_SENT} where id = $token", token=last.token):
            return None
        return _RESTORED if last.lake == _lake_id(project) else _FOREIGN
    # The first release kept no journal, and a journal can be deleted.
    dataset_id = regression_dataset(project.policy).find(project)
    if not (dataset_id and Datasets(project.api.client).version(dataset_id)):
        return None
    project.lake.version_now(FOLLOWED)
    is_ours = tables.value(f"select true from {FOLLOWED} where id = $id", id=dataset_id)
    return None if is_ours else _FOREIGN


def _outliving() -> list[Table]:
    return [table for table in catalog().values() if table.outlives is not None]


def _as_json_sql(table: Table) -> str:
    columns = ", ".join(("id", *(table.outlives or ()), "is_deleted"))
    return (
        f"select '{table.name}' as name, id, to_json(struct_pack({columns})) as content "
        f"from latest({table.name})"
    )


def _unsent(project: Project, journal: Journal | None) -> list[Row]:
    """Rows for `raw_journaled`, each with the `name` of its table and its `content`."""
    return project.tables.rows(
        f"""
        from (
            select name || '/' || id as id, md5($journal || content) as digest, name, content
            from ({" union all ".join(map(_as_json_sql, _outliving()))})
        )
        anti join live({_JOURNALED}) using (id, digest)
        order by id
        """,
        journal=journal.id if journal else "",
    )
