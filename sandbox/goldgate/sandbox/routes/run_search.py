"""The search that the v2 run, trace and thread queries share."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property

from goldgate.sandbox.filters import Filter, parse_filter
from goldgate.sandbox.records import ApiError, Row, find, now
from goldgate.sandbox.routes.call import StrictParams, Time
from goldgate.sandbox.routes.paging import CursorPage
from goldgate.sandbox.store.table import Position, Span
from goldgate.sandbox.workspace import Workspace

DEFAULT_SPAN = timedelta(days=1)
LONGEST_SPAN = timedelta(days=401)


class RunSearch(CursorPage, StrictParams):
    min_start_time: Time | None = None
    max_start_time: Time | None = None
    min_feedback_modified_at: Time | None = None
    max_feedback_modified_at: Time | None = None
    filter: str | None = None
    trace_filter: str | None = None
    tree_filter: str | None = None

    def span(self, workspace: Workspace) -> Span:
        start, end = self.min_start_time or now() - DEFAULT_SPAN, self.max_start_time or now()
        if start > end:
            raise ApiError(400, "min_start_time must not be after max_start_time")
        if end - start > LONGEST_SPAN:
            raise ApiError(400, f"The time range may span at most {LONGEST_SPAN.days} days")
        return Span.between(start, end, workspace.switches.run_order == "newest_first")

    def search(
        self,
        workspace: Workspace,
        span: Span,
        projects: list[str],
        is_root: bool | None = None,
        ids: Iterable[str] | None = None,
    ) -> Iterator[tuple[Position, Row]]:
        """Matching runs in order, from among `ids` if the caller has already narrowed them."""
        for project in projects:
            find(workspace.projects, project, "Project")
        narrowed = [set(each) for each in (ids, *self._indexed(workspace)) if each is not None]
        runs = workspace.runs.scan(
            span,
            lambda group: group[0] in projects and is_root in (None, group[1]),
            set.intersection(*narrowed) if narrowed else None,
        )
        in_transit = workspace.in_transit()
        for position, run in runs:
            if position[1] not in in_transit and self._passes(workspace, run):
                yield position, run

    @cached_property
    def _filters(self) -> dict[str, Filter]:
        texts = {"run": self.filter, "root": self.trace_filter, "tree": self.tree_filter}
        return {scope: parse_filter(text) for scope, text in texts.items() if text}

    @cached_property
    def _feedback_span(self) -> Span | None:
        start, end = self.min_feedback_modified_at, self.max_feedback_modified_at
        return Span.between(start, end, newest_first=False) if start or end else None

    def _indexed(self, workspace: Workspace) -> Iterator[list[str]]:
        """Sets of run ids outside which nothing can match."""
        runs = workspace.runs
        for field in ("id", "trace_id", "thread_id"):
            if (
                "run" in self._filters
                and (values := self._filters["run"].pinned(field)) is not None
            ):
                yield runs.ids_with(field, values)
        if self._feedback_span is None:
            return
        if not workspace.switches.feedback_time_bounds:
            raise ApiError(501, "Feedback time bounds are not available on this deployment")
        if not any(c.subject == "feedback" for each in self._filters.values() for c in each.walk()):
            raise ApiError(400, "Feedback time bounds need a filter with a feedback condition")
        changed = {
            str(row.get("run_id")) for row in workspace.feedback.changed_in(self._feedback_span)
        }
        yield runs.ids_with(
            "trace_id", {runs.rows[i]["trace_id"] for i in changed if i in runs.rows}
        )

    def _passes(self, workspace: Workspace, run: Row) -> bool:
        def feedback_of(run: Row) -> Iterator[Row]:
            span = self._feedback_span
            for row in workspace.feedback.having("run_id", run["id"]):
                if span is None or span.low <= workspace.feedback.last_change(row) < span.high:
                    yield row

        def tested(scope: str) -> list[Row]:
            if scope == "tree":
                return workspace.runs.having("trace_id", run["trace_id"])
            return [workspace.runs.root_of(run) if scope == "root" else run]

        return all(
            any(condition.matches(each, feedback_of) for each in tested(scope))
            for scope, condition in self._filters.items()
        )
