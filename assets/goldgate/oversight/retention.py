"""Erases old unredacted payloads that no example, judge label or open review needs."""

from pathlib import Path

from goldgate.project import Project

_NEEDS = Path(__file__).with_name("queries") / "payload_needs.sql"
_PAYLOADS = "raw_payloads"

# An empty tombstone stays, so that the payload is not fetched again.
_BLANKED = """
    select * replace (
        null::json as inputs, null::json as outputs, null::text as error, null::json as metadata,
        null::text[] as tags, now() as observed_at, true as is_deleted
    )
    from live(raw_payloads)
    where id in (select unnest($ids::text[]))
"""


def expire_payloads(project: Project) -> int:
    """Returns how many expired. Their files go at the next run, when no job can be reading them."""
    lake, tables = project.lake, project.tables
    lake.refresh()  # Another job may just have queued one of these runs.
    [payloads] = tables.rows(_NEEDS, days=project.policy.dataset.payload_retention_days)
    if expired := payloads["expired"] or []:
        lake.append(_PAYLOADS, tables.arrow(_BLANKED, ids=expired))
        lake.erase(_PAYLOADS, expired, keep_tombstones=True)
    lake.erase(_PAYLOADS, payloads["needed_again"] or [])
    lake.vacuum(_PAYLOADS)
    return len(expired)
