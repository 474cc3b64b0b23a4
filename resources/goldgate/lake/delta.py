"""Reads and appends the lake's Delta tables."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath

import pyarrow as pa
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import DeltaError, TableNotFoundError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from goldgate.errors import GoldgateError, UsageError
from goldgate.errors.explaining import damaged, diagnosis
from goldgate.lake.integrity import CheckedFiles
from goldgate.lake.keys import pseudonym_key
from goldgate.lake.scratch import Scratch
from goldgate.lake.storage import Folder, Storage
from goldgate.tables.catalog import Table, catalog
from goldgate.tables.sql import literal, read_parquet

FORMAT_VERSION = 2
"""Each one after the first has its file in `goldgate.migrations`."""

_FILES_WORTH_MERGING = 8
_FILE_BYTES = 32 * 2**20  # Small enough that erasing one record rewrites little.

# Column statistics would copy trace text into Delta's log, where nothing can erase it.
_NO_STATISTICS = {"delta.dataSkippingNumIndexedCols": "0"}
# DuckDB skips, and shares among its threads, whole row groups.
_PARQUET = WriterProperties(compression="SNAPPY", max_row_group_size=122_880)


@dataclass(frozen=True)
class _Snapshot:
    version: str = ""
    files: dict[str, int] = field(default_factory=dict)
    """How many rows each holds."""


class Lake:
    """Each table is read as it was when first asked for, until we append to it or `refresh`."""

    def __init__(self, root: Path, url: str | None = None) -> None:
        """With a `url` the lake is there, and `root` holds only this machine's working files."""
        self.root = root
        self.written: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By table, the rows that we have appended and erased. Whoever reports them takes them."""
        self._snapshots: dict[str, _Snapshot] = {}
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)  # Unredacted traces live here.
        self._scratch = Scratch(root / "scratch")
        own = Folder(root, self._scratch.path)
        self.storage: Storage = self._bucket(url, own) if url else own
        self._checked = CheckedFiles(self.storage)
        self.stored_format()

    def stored_format(self) -> int:
        """A new lake starts in today's format. One that this release cannot read is refused."""
        found = self.storage.set_once("format_version", str(FORMAT_VERSION))
        if not found.isdecimal():
            raise GoldgateError(damaged(f"{self.storage.location}/format_version"))
        if int(found) > FORMAT_VERSION:
            raise GoldgateError(
                f"The lake in {self.storage.location} has format {found}, and this Goldgate "
                f"reads up to {FORMAT_VERSION}. Upgrade Goldgate."
            )
        return int(found)

    def record_format(self, version: int) -> None:
        self.storage.replace("format_version", str(version))

    def close(self) -> None:
        self._scratch.close()

    def scratch(self) -> Path:
        """Where DuckDB may spill: inside the lake, as spilled rows are unredacted too."""
        return self._scratch.path / "spill"

    def pseudonym_key(self) -> bytes:
        return pseudonym_key(self.storage)

    def refresh(self) -> None:
        """See what other jobs have appended since."""
        self._snapshots.clear()

    def version(self, name: str) -> str:
        return self._snapshot(name).version

    def version_now(self, name: str) -> str:
        """As `version`, after a fresh look at that one table."""
        self._snapshots.pop(name, None)
        return self.version(name) if self.storage.holds(name) else ""

    def files(self, name: str) -> list[Path]:
        return self._checked.local(sorted(self._snapshot(name).files))

    def select_sql(self, table: Table) -> str:
        files = self._snapshot(table.name).files
        folders = groupby(sorted(files), lambda name: PurePosixPath(name).parent.name)
        selects = (self._select_sql(table, folder, list(names)) for folder, names in folders)
        return " union all ".join(selects) or table.empty_sql

    def _select_sql(self, table: Table, folder: str, names: list[str]) -> str:
        values = {name: f'stored."{name}"' for name in table.columns}
        if table.partition:
            # Delta has it in the folder's name. As a constant, it lets a filter skip these files.
            values[table.partition.column] = literal(folder.partition("=")[2])
        typed = ", ".join(f'{values[n]}::{c.type} as "{n}"' for n, c in table.columns.items())
        rows = self._snapshot(table.name).files
        source = read_parquet(
            self._checked.local(names),
            rows=sum(rows[name] for name in names),
            columns={name: column.type for name, column in table.columns.items()},
        )
        return f"select {typed} from {source} as stored"

    # Appends never conflict, but two jobs can race to create a table or add a column.
    @retry(
        retry=retry_if_exception_type(DeltaError),
        stop=stop_after_attempt(4),
        wait=wait_random(0, 0.2),
        reraise=True,
    )
    def append(self, name: str, rows: pa.Table) -> None:
        if rows.num_rows:
            table = catalog().get(name)
            write_deltalake(
                self._uri(name),
                rows,
                mode="append",
                schema_mode="merge",
                partition_by=table.partition.column if table and table.partition else None,
                configuration=_NO_STATISTICS,
                writer_properties=_PARQUET,
            )
            self.written[name]["rows_appended"] += rows.num_rows
            self._note_new_files(name)

    def erase(self, name: str, ids: Collection[str], *, keep_tombstones: bool = False) -> None:
        """Removes every version of those records. The old files stay until `vacuum`."""
        if ids:
            self.files(name)  # An altered file must not be rewritten under a new checksum.
            # Delta keeps this condition in its log, so it must hold only ids and no personal data.
            condition = f"id in ({', '.join(map(literal, ids))})"
            done = self._delta(name).delete(
                f"{condition} and not is_deleted" if keep_tombstones else condition
            )
            self.written[name]["rows_erased"] += done.get("num_deleted_rows") or 0
            self._note_new_files(name)

    def vacuum(self, name: str, *, at_once: bool = False) -> None:
        """Deletes files that are no longer part of the table, once no job can be using them.

        `at_once` does not wait for readers, which may then fail and have to be run again.
        """
        if self.version(name):
            vacuum = partial(
                self._delta(name).vacuum, dry_run=False, enforce_retention_duration=False
            )
            # Only a full vacuum finds what a killed writer left, but it must spare a live one's.
            deleted = vacuum(retention_hours=1, full=True)
            if at_once:
                deleted += vacuum(retention_hours=0)
            self._checked.drop(f"{name}/{path}" for path in deleted)

    def compact(self, name: str) -> int:
        """Merges small files, and returns how many. Readers and appenders are not disturbed."""
        if len(self._snapshot(name).files) < _FILES_WORTH_MERGING:
            return 0
        self.files(name)  # As in `erase`.
        table = self._delta(name)
        merged = table.optimize.compact(
            target_size=_FILE_BYTES, max_concurrent_tasks=1, writer_properties=_PARQUET
        )
        table.create_checkpoint()
        table.cleanup_metadata()
        self._note_new_files(name)
        return int(merged["numFilesRemoved"])

    def _note_new_files(self, name: str) -> None:
        before = self._snapshots.pop(name, _Snapshot()).files
        self._checked.local(sorted(self._snapshot(name).files.keys() - before.keys()))

    def _snapshot(self, name: str) -> _Snapshot:
        if name not in self._snapshots:
            try:
                table = self._delta(name)
            except TableNotFoundError:
                self._snapshots[name] = _Snapshot()
            except (DeltaError, OSError) as error:
                raise GoldgateError(diagnosis(error) or damaged(self._uri(name))) from None
            else:
                added = pa.table(table.get_add_actions()).to_pylist()
                files = {f"{name}/{each['path']}": each["num_records"] for each in added}
                version = f"{table.metadata().id}@{table.version()}"
                self._snapshots[name] = _Snapshot(version, files)
        return self._snapshots[name]

    def _delta(self, name: str) -> DeltaTable:
        return DeltaTable(self._uri(name))

    def _uri(self, name: str) -> str:
        return f"{self.storage.location}/{name}"

    def _bucket(self, url: str, own: Folder) -> Storage:
        if any(self.root.glob("*/_delta_log")):
            raise UsageError(
                f"lake_url is set, but {self.root} still holds a lake. Copy its contents to {url}, "
                "then remove it."
            )
        try:
            from goldgate.lake.bucket import Bucket
        except ModuleNotFoundError:
            raise UsageError("lake_url needs `pip install 'goldgate[scale]'`.") from None
        return Bucket(url, own, self._scratch.path)
