"""`warehouse.duckdb`: the public tables, in a file that analysts can keep open.

Each edition is a new file, and `warehouse.duckdb` is a link to the newest. Renaming over an
open database would let its stale write-ahead log be replayed onto the new one.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from goldgate.errors import GoldgateError
from goldgate.tables.atomic import replacing
from goldgate.tables.catalog import Table, catalog
from goldgate.tables.interrupts import interruptible
from goldgate.tables.limits import within_limits
from goldgate.tables.sql import OFFLINE

if TYPE_CHECKING:
    from goldgate.tables.session import Tables

FILE_NAME = "warehouse.duckdb"
PAGES, PAGES_LOCK = ("report.html", "conversations.html"), "report"
"""Made from the warehouse, so whatever is erased from it must go from these too."""


def public_tables() -> list[Table]:
    return [table for table in catalog().values() if table.kind == "public"]


def write_warehouse(tables: "Tables", *, keeps_previous: bool = True) -> Path:
    """By default the previous edition stays, for anyone who has just followed the link to it."""
    from goldgate.tables.copying import write_database  # Readers need not wait for its imports.

    tables.lake.storage.require_home()
    link = tables.policy.data_dir / FILE_NAME
    editions = link.with_name("warehouses")
    editions.mkdir(exist_ok=True)
    with tables.lake.storage.exclusive("warehouse"):
        # Without a fresh look, a slow job could write older data over a quicker one's.
        tables.lake.refresh()
        with tables.building(names := [table.name for table in public_tables()]):
            for name in names:
                tables.ensure(name)
        edition = editions / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}" / FILE_NAME
        edition.parent.mkdir()
        try:
            with within_limits(tables.policy, "Writing the warehouse"):
                write_database(tables, public_tables(), edition)
        except BaseException:
            shutil.rmtree(edition.parent, ignore_errors=True)
            raise
        keep = {edition.parent.resolve(), link.resolve().parent if keeps_previous else None}
        with replacing(link, has_lock=True) as draft:
            draft.symlink_to(edition.relative_to(link.parent))
        for folder in editions.iterdir():
            if folder.resolve() not in keep:
                shutil.rmtree(folder, ignore_errors=keeps_previous)
    return link


@contextmanager
def open_warehouse(data_dir: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Read-only, and in UTC."""
    path = (data_dir / FILE_NAME).resolve()
    if not path.exists():
        raise GoldgateError(f"There is no {FILE_NAME} in {data_dir} yet. Run `goldgate run`.")
    with ExitStack() as stack:
        try:
            database = duckdb.connect(path, read_only=True, config=OFFLINE)
        except duckdb.IOException:
            # An analyst's shell opens the file for writing by default, which locks readers out.
            copy = shutil.copy(path, stack.enter_context(tempfile.TemporaryDirectory()))
            database = duckdb.connect(copy, read_only=True, config=OFFLINE)
        try:
            yield stack.enter_context(interruptible(database)).execute("set TimeZone = 'UTC'")
        except duckdb.CatalogException:
            held = {name for (name,) in database.execute("show tables").fetchall()}
            if held >= {table.name for table in public_tables()}:
                raise
            raise GoldgateError(
                f"An earlier release wrote {FILE_NAME}. Run `goldgate run` to write it again."
            ) from None
