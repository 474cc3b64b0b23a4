"""Takes a snapshot of the queues' items."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from goldgate.api.client import Record
from goldgate.api.items import archived_items, open_items
from goldgate.api.runs import readable
from goldgate.ingest.ledger import last_read, reading
from goldgate.ingest.runs import start_times
from goldgate.lake.loading import Counts, Load, store, tombstone
from goldgate.project import Project

_VANISHED = Path(__file__).with_name("queries") / "vanished_items.sql"
_CLOCK_SLACK = timedelta(hours=1)


def read_items(project: Project, lookback: timedelta | None) -> Counts:
    """Open items, and those completed within `lookback` or since the last read. None reads all."""
    counts = Counts()
    for queue in project.tables.rows("select id from live(raw_queues) order by name"):
        source = f"items/{queue['id']}"
        last, since = last_read(project, source), None
        if last is not None and lookback is not None:
            since = min(last - _CLOCK_SLACK, datetime.now(UTC) - lookback)
        with reading(project, source):
            counts += _read_queue(project, queue["id"], since)
    return counts


def _read_queue(project: Project, queue_id: str, since: datetime | None) -> Counts:
    tables, api = project.tables, project.api

    def having(status: str, items: list[Record]) -> list[Record]:
        return [{**item, "queue_id": queue_id, "status": status} for item in items]

    with Load(tables, "raw_queue_items") as loading:
        # Open ones first, so that an item completed meanwhile is seen twice and never missed.
        loading.add(having("open", open_items(api, queue_id)))
        for page in archived_items(api, queue_id, since):
            loading.add(having("archived", page))
        loading.flush()
        vanished = tables.rows(_VANISHED, queue_id=queue_id, seen=loading.seen)

    witnesses = [row for row in vanished if row["run_id"]]
    alive = readable(api, project.id, start_times(witnesses))
    removed = [row["item"]["id"] for row in vanished if row["run_id"] in alive]
    expired = [row["item"] for row in vanished if row["run_id"] not in alive]
    tombstone(tables, "raw_queue_items", removed)
    store(tables, "raw_queue_items", having("expired", expired))
    return loading.counts + Counts(deleted=len(removed))
