"""Takes a snapshot of the queues' items."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from goldgate.api.client import Api, Record
from goldgate.api.crawl import side_by_side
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
    tables, api = project.tables, project.api
    queue_ids = tables.value("select list(id order by name) from live(raw_queues)") or []
    listings = [_listing(api, id_, _since(project, id_, lookback)) for id_ in queue_ids]
    with reading(project, *map(_source, queue_ids)), Load(tables, "raw_queue_items") as loading:
        for page in side_by_side(api, listings):
            loading.add(page)
        loading.flush()
        vanished = tables.rows(_VANISHED, queue_ids=queue_ids, seen=loading.seen)
        alive = readable(api, project.id, start_times(row for row in vanished if row["run_id"]))
        removed = [row["item"]["id"] for row in vanished if row["run_id"] in alive]
        expired = [row["item"] for row in vanished if row["run_id"] not in alive]
        tombstone(tables, "raw_queue_items", removed)
        store(tables, "raw_queue_items", (item | {"status": "expired"} for item in expired))
    return loading.counts + Counts(deleted=len(removed))


def _source(queue_id: str) -> str:
    return f"items/{queue_id}"


def _since(project: Project, queue_id: str, lookback: timedelta | None) -> datetime | None:
    if lookback is None or (last := last_read(project, _source(queue_id))) is None:
        return None
    return min(last - _CLOCK_SLACK, datetime.now(UTC) - lookback)


def _listing(api: Api, queue_id: str, since: datetime | None) -> Iterator[list[Record]]:
    def having(status: str, items: list[Record]) -> list[Record]:
        return [{**item, "queue_id": queue_id, "status": status} for item in items]

    # Open ones first, so that an item completed meanwhile is seen twice and never missed.
    yield having("open", open_items(api, queue_id))
    for page in archived_items(api, queue_id, since):
        yield having("archived", page)
