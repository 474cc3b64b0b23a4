"""Experiments, which LangSmith keeps as projects with a reference dataset."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from goldgate.api.client import Api, Record
from goldgate.api.feedback import FeedbackScope, read_feedback
from goldgate.api.runs import RunQuery
from goldgate.api.times import format_time, parse_time

_RUN_FIELDS = ("ID", "REFERENCE_EXAMPLE_ID", "METADATA")
_MARGIN = timedelta(days=1)
_LONGEST_SPAN = timedelta(days=400)
_EXPERIMENTS_PER_REQUEST = 50


def list_experiments(api: Api, **query: str) -> list[Record]:
    """By `reference_dataset_id`, or by `name`."""
    pages = api.cursor_pages("/api/v2/sessions", type="EXPERIMENT", **query)
    return [experiment for page in pages for experiment in page]


def experiment_runs(api: Api, experiment: Record) -> list[Record]:
    """Its root runs, one for each example and repetition."""
    span = _span(parse_time(experiment.get("start_time")))
    return RunQuery(experiment["id"], *span, _RUN_FIELDS, {"is_root": True}).read_all(api)


def model_runs(api: Api, experiment_id: str, started_at: datetime) -> list[Record]:
    """The `total_tokens` and `total_cost` of each call to a model in its traces."""
    fields = ("ID", "TOTAL_TOKENS", "TOTAL_COST")
    return RunQuery(experiment_id, *_span(started_at), fields, {"run_type": "LLM"}).read_all(api)


def _span(started_at: datetime | None) -> tuple[datetime, datetime]:
    now = datetime.now(UTC)
    start = (started_at or now) - _MARGIN
    return start, min(now + _MARGIN, start + _LONGEST_SPAN)


def experiment_feedback(api: Api, experiment: Record) -> list[Record]:
    pages = read_feedback(api, experiment["id"], FeedbackScope())
    return list({row["id"]: row for page in pages for row in page}.values())


def reviews_since(api: Api, experiment_ids: Sequence[str], since: datetime) -> Iterator[Record]:
    """What people have written about any of the experiments."""
    for at in range(0, len(experiment_ids), _EXPERIMENTS_PER_REQUEST):
        yield from api.list_all(
            "/api/v1/feedback",
            session=list(experiment_ids[at : at + _EXPERIMENTS_PER_REQUEST]),
            source=["app"],
            min_created_at=format_time(since),
        )
