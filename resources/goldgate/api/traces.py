"""Runs with their content and the runs inside them, read a few megabytes at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from goldgate.api.client import Api, Record
from goldgate.api.crawl import Page, crawl
from goldgate.api.replies import Allowance, TooLargeError
from goldgate.api.runs import OWN_FIELDS, SUMMARY_FIELDS, RunQuery, StartTimes, id_queries, one_of

PROBLEM = "goldgate_problem"
"""A run that has this field comes with no content, and it says why."""

_CONTENT = ("INPUTS", "OUTPUTS", "ERROR", "PARENT_RUN_IDS")
_FIELDS = (*SUMMARY_FIELDS, *_CONTENT)
_INNER_FIELDS = (*OWN_FIELDS, *_CONTENT)
_PAGE_BYTES = 5 * 2**20
_LARGEST_TRACE_IN_RECORDS = 5
_SMALLEST_TRACE_LIMIT_MB = 100


def whole(api: Api, project_id: str, runs: StartTimes) -> Iterator[list[Record]]:
    """Pages of those runs, each with every run inside it."""
    return crawl(api, (_Traces.of(q, [None]) for q in id_queries(project_id, runs, _FIELDS)))


def with_calls(api: Api, project_id: str, runs: StartTimes) -> Iterator[list[Record]]:
    """As `whole`, but with only the tool runs or, in a trace that has none, the model runs."""
    queries = id_queries(project_id, runs, _INNER_FIELDS)
    return crawl(api, (_Traces.of(query, ["TOOL", "LLM"]) for query in queries))


@dataclass(frozen=True)
class _Traces:
    """A run and those inside it come as one page, so that neither is stored without the other.

    Their size is unknown until they are read. A page that turns out too large is dropped, and
    asked for again in parts.
    """

    query: RunQuery
    run_types: Sequence[str | None]
    ids: Sequence[str]
    n_at_once: int

    @classmethod
    def of(cls, query: RunQuery, run_types: Sequence[str | None]) -> Self:
        ids = query.conditions["ids"]
        return cls(query, run_types, ids, len(ids))

    def __call__(self, api: Api, may_split: bool) -> Page:
        ids, rest = self.ids[: self.n_at_once], self.ids[self.n_at_once :]
        largest_mb = max(
            _SMALLEST_TRACE_LIMIT_MB, _LARGEST_TRACE_IN_RECORDS * api.settings.max_record_mb
        )
        allowance = Allowance(_PAGE_BYTES if len(ids) > 1 else int(largest_mb * 1e6))
        try:
            page = self._read(api, ids, allowance)
        except TooLargeError:
            if len(ids) > 1:
                return [], [replace(self, n_at_once=max(1, len(ids) // 4))]
            bare = replace(self.query, fields=SUMMARY_FIELDS, conditions={"ids": list(ids)})
            problem = {PROBLEM: f"Its trace is over {largest_mb:g} MB."}
            page = [run | problem for run in bare.read_all(api)]
        fitting = len(ids) * _PAGE_BYTES * 2 // (3 * allowance.spent + 1)
        return page, [replace(self, ids=rest, n_at_once=max(1, fitting))] if rest else []

    def _read(self, api: Api, ids: Sequence[str], allowance: Allowance) -> list[Record]:
        query = replace(self.query, allowance=allowance)
        page = replace(query, conditions={"ids": list(ids)}).read_all(api)
        traces, wanted = {run.get("trace_id") or run["id"] for run in page}, set(ids)
        for run_type in self.run_types:
            if not traces:
                break
            conditions = {"is_root": False, "filter": one_of("trace_id", sorted(traces))}
            conditions |= {"run_type": run_type} if run_type else {}
            inner = replace(query, fields=_INNER_FIELDS, conditions=conditions).read_all(api)
            page += (run for run in inner if _is_inside(run, wanted))
            traces -= {run.get("trace_id") for run in inner}
        return page


def _is_inside(run: Record, ids: set[str]) -> bool:
    around = [run.get("trace_id"), *(run.get("parent_run_ids") or ())]
    return run.get("id") not in ids and not ids.isdisjoint(map(str, around))
