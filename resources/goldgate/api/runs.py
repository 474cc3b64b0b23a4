"""Queries for runs. Each states its time span and fields, as the defaults are a day and the id."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from goldgate.api.client import Api, Record
from goldgate.api.crawl import Page, crawl
from goldgate.api.replies import Allowance
from goldgate.api.times import format_time

OWN_FIELDS = (
    *("ID", "TRACE_ID", "THREAD_ID", "NAME", "RUN_TYPE", "STATUS", "IS_ROOT"),
    *("START_TIME", "END_TIME", "METADATA", "TAGS"),
)
USAGE_FIELDS = ("TOTAL_TOKENS", "TOTAL_COST")
"""Asked for as totals over a run and everything inside it, as a root has none of its own."""
SUMMARY_FIELDS = (*OWN_FIELDS, *USAGE_FIELDS)

_PATH = "/api/v2/runs/query"
_IDS_PER_QUERY = 100
_MARGIN = timedelta(days=1)
_LONGEST_SPAN = timedelta(days=398)  # Plus a margin each side, under the API's 401 days.

StartTimes = Mapping[str, datetime | None]
"""Run ids, each with its start time where that is known."""


@dataclass(frozen=True)
class RunQuery:
    project_id: str
    start: datetime
    end: datetime
    fields: Sequence[str]
    conditions: Record = field(default_factory=dict)
    cursor: str | None = None
    allowance: Allowance | None = None

    def __call__(self, api: Api, may_split: bool = False) -> Page:
        body = {
            "project_ids": [self.project_id],
            "min_start_time": format_time(self.start),
            "max_start_time": format_time(self.end),
            "selects": list(self.fields),
            "page_size": 1000,
            **self.conditions,
            **({"include_subtree_usage": True} if USAGE_FIELDS[0] in self.fields else {}),
            **({"cursor": self.cursor} if self.cursor else {}),
        }
        reply = api.request("POST", _PATH, body=body, allowance=self.allowance)
        runs, cursor = api.cursor_page(reply, _PATH)
        return runs, [replace(self, cursor=cursor)] if cursor else []

    def read_all(self, api: Api) -> list[Record]:
        runs, rest = self(api)
        while rest:
            more, rest = rest[0](api, may_split=False)
            runs += more
        return runs


def root_runs(api: Api, project_id: str, start: datetime, end: datetime) -> Iterator[list[Record]]:
    """Summaries of the root runs that started in [start, end), a span of at most 400 days."""
    query = RunQuery(project_id, start, end, SUMMARY_FIELDS, {"is_root": True})
    return crawl(api, _in_slices(query, api.settings.concurrency))


def tool_runs(api: Api, project_id: str, start: datetime, end: datetime) -> Iterator[list[Record]]:
    """The trace and status of each tool run that started in that span."""
    fields = ("ID", "TRACE_ID", "STATUS", "START_TIME")
    query = RunQuery(project_id, start, end, fields, {"run_type": "TOOL"})
    return crawl(api, _in_slices(query, min(api.settings.concurrency, (end - start).days or 1)))


def _in_slices(query: RunQuery, count: int) -> Iterator[RunQuery]:
    edges = [query.start + (query.end - query.start) * index / count for index in range(count + 1)]
    return (replace(query, start=start, end=end) for start, end in pairwise(edges))


def runs_by_id(
    api: Api, project_id: str, runs: StartTimes, fields: Sequence[str] = SUMMARY_FIELDS
) -> Iterator[list[Record]]:
    return crawl(api, id_queries(project_id, runs, fields))


def thread_turns(api: Api, project_id: str, thread_ids: Sequence[str]) -> Iterator[list[Record]]:
    now = datetime.now(UTC)
    span = (now - _LONGEST_SPAN, now + _MARGIN)
    batches = (
        thread_ids[at : at + _IDS_PER_QUERY] for at in range(0, len(thread_ids), _IDS_PER_QUERY)
    )
    conditions = ({"is_root": True, "filter": one_of("thread_id", ids)} for ids in batches)
    return crawl(api, (RunQuery(project_id, *span, SUMMARY_FIELDS, each) for each in conditions))


def readable(api: Api, project_id: str, runs: StartTimes) -> set[str]:
    """Those of `runs` that LangSmith has not expired."""
    return {run["id"] for page in runs_by_id(api, project_id, runs, ["ID"]) for run in page}


def id_queries(project_id: str, runs: StartTimes, fields: Sequence[str]) -> Iterator[RunQuery]:
    now = datetime.now(UTC)
    spans = sorted(
        (start or now - _LONGEST_SPAN, start or now, run_id) for run_id, start in runs.items()
    )
    at = 0
    while at < len(spans):
        first = spans[at][0]
        batch = [spans[at]]
        for span in spans[at + 1 : at + _IDS_PER_QUERY]:
            if span[1] - first > _LONGEST_SPAN:
                break
            batch.append(span)
        at += len(batch)
        _, ends, ids = zip(*batch, strict=True)
        yield RunQuery(project_id, first - _MARGIN, max(ends) + _MARGIN, fields, {"ids": list(ids)})


def one_of(attribute: str, values: Sequence[str]) -> str:
    return f"in({attribute}, {json.dumps(list(values), ensure_ascii=False)})"
