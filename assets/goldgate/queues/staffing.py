"""Fills the staffing arithmetic with measurements, and with assumptions where there are none."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from statistics import median

import pyarrow as pa

from goldgate.policy import Policy
from goldgate.queues.workload import Stream, Workload, minutes_per_run
from goldgate.tables.session import Row, Tables

_QUERIES = Path(__file__).with_name("queries")
_SLOWEST = """
select queue, days_to_clear from queue_status where open > 0
order by days_to_clear desc nulls first, queue limit 1
"""
_MIN_COMPARED = 30
_DAYS_PER_MONTH = 30


class _Inputs(list[Row]):
    """The rows that say where each input came from."""

    def choose(self, figure: str, unit: str, measured: float | None, assumed: float = 0) -> float:
        value, basis = (assumed, "assumed") if measured is None else (measured, "measured")
        self.append(_row("input", figure, value, unit) | {"basis": basis})
        return value


def estimate(window: pa.Table, tables: Tables) -> Iterator[Row]:
    [days] = window.to_pylist()
    policy, assumed = tables.policy, tables.policy.staffing
    queues = [queue.name for queue in policy.queues if queue.role != "adjudication"]
    [work] = tables.rows(_QUERIES / "measured_work.sql", **days, review_queues=queues)
    if not work["n_runs"]:
        return
    paces = tables.rows("from paces order by person")
    reviewers, leads = _steady(paces)
    is_rate_known = work["n_compared"] >= _MIN_COMPARED
    dispute_rate = work["n_disputed"] / work["n_compared"] if is_rate_known else None

    inputs = _Inputs()
    choose = inputs.choose
    workload = Workload(
        choose("runs", "a day", work["n_runs"] / work["n_days"]),
        tuple(_streams(policy, tables.rows(_QUERIES / "measured_streams.sql", **days), inputs)),
        choose("time for a review", "minutes", _pace(reviewers), assumed.review_minutes),
        choose("dispute rate", "share", dispute_rate, assumed.dispute_rate),
        choose("time for a dispute", "minutes", _pace(leads), assumed.adjudication_minutes),
        choose("productive time", "hours a workday", None, assumed.productive_hours),
        choose("workdays", "a week", None, assumed.workdays_per_week),
        choose("headroom", "share", None, assumed.headroom),
        choose("correction rate", "share", work["correction_rate"]),
    )
    for pace in filter(itemgetter("is_rushing"), paces):
        choose(f"{pace['person']} is too fast to count on", "minutes a review", pace["minutes"])
    active = None if assumed.people else len(reviewers) or None
    choose("reviewers available", "people", active, assumed.people or 1)
    choose("backlog", "reviews", work["reviews_missing"])
    choose("open disputes", "runs", work["open_disputes"])
    choose("open corrections", "runs", work["open_corrections"])
    judged_share = choose("runs judged", "share", min(1, work["n_judged"] / work["n_runs"]))
    choose("price of judging", "USD a run", None, assumed.judge_call_usd)
    choose("price of extended retention", "USD a trace", None, assumed.retention_usd)

    yield from inputs
    yield _row("result", "work", workload.hours_per_day, "hours a day")
    yield _row("result", "people needed", workload.people_needed, "people")
    yield from _backlog(workload, work, tables)
    for lever, after in workload.levers():
        yield _row("lever", lever, workload.people_needed - after.people_needed, "people saved")
    yield from _costs(policy, workload, judged_share)


def _backlog(workload: Workload, work: Row, tables: Tables) -> Iterator[Row]:
    """Few reviewers do nothing else, so only the policy can say how much time they have."""
    backlog = work["reviews_missing"], work["open_disputes"] + work["open_corrections"]
    hours = workload.hours_for(*backlog)
    yield _row("result", "work in the backlog", hours, "hours")
    if (people := tables.policy.staffing.people) or not hours:
        days = workload.days_to_clear(*backlog, people or 0)
        unit = "days, with staffing.people and new runs still coming" if hours else "days"
        unit = "never, with these people" if days is None else unit
    else:
        days, unit = _slowest_queue(tables)
    yield _row("result", "time to clear the backlog", days, unit)


def _slowest_queue(tables: Tables) -> tuple[float | None, str]:
    """The figure that `queue status` and the report give for it."""
    match tables.query(_SLOWEST).fetchall():
        case [(queue, None)]:
            return None, f"unknown, as {queue} has completed nothing in two weeks"
        case [(queue, days)]:
            return days, f"days for {queue}, the slowest queue, with no new items"
        case _:
            return None, "unknown, as no queue holds the leads' work"


def minutes_per_item(tables: Tables) -> dict[str, float]:
    """For each queue: its reviewers' time, and a lead's on the share that they dispute."""
    assumed, (reviewers, leads) = tables.policy.staffing, _steady(tables.rows("from paces"))
    review = _pace(reviewers) or assumed.review_minutes
    dispute = _pace(leads) or assumed.adjudication_minutes
    return {
        queue.name: dispute
        if queue.role == "adjudication"
        else minutes_per_run(queue.reviewers, review, assumed.dispute_rate * dispute)
        for queue in tables.policy.queues
    }


def _steady(paces: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The reviewers and the leads whose pace can be counted on."""
    steady = [pace for pace in paces if not pace["is_rushing"]]
    reviewers, leads = ([p for p in steady if p["kind"] == k] for k in ("review", "adjudication"))
    return reviewers, leads


def _streams(policy: Policy, measured: Sequence[Row], inputs: _Inputs) -> Iterator[Stream]:
    for queue in policy.queues:
        if queue.role == "adjudication":
            continue
        shares = {row["source"]: row["share"] for row in measured if row["queue"] == queue.name}
        if not shares and queue.sample_rate:
            shares = {"goldgate calibration_sample": None}
        inputs.choose(f"{queue.name}: reviewers", "a run", None, queue.reviewers)
        for source, seen in shares.items():
            figure = f"{queue.name}: {source}"
            share = inputs.choose(figure, "share of runs", seen, queue.sample_rate or 0)
            yield Stream(queue.name, source, share, queue.reviewers)


def _pace(people: Sequence[Row]) -> float | None:
    minutes = [person["minutes"] for person in people if person["minutes"]]
    return median(minutes) if minutes else None


def _costs(policy: Policy, workload: Workload, judged_share: float) -> Iterator[Row]:
    """By default, a score from an online evaluator extends its trace's retention."""
    prices, runs = policy.staffing, _DAYS_PER_MONTH * workload.runs_per_day
    queued = _DAYS_PER_MONTH * workload.queued_per_day
    costs = {
        "judge calls": runs * judged_share * prices.judge_call_usd,
        "extended retention of judged traces": runs * judged_share * prices.retention_usd,
        "each 1% of runs judged": runs * 0.01 * (prices.judge_call_usd + prices.retention_usd),
        "extended retention of every queued trace": queued * prices.retention_usd,
    }
    return (_row("cost", figure, cost, "USD a month") for figure, cost in costs.items())


def _row(section: str, figure: str, value: float | None, unit: str) -> Row:
    return {"section": section, "figure": figure, "value": value, "unit": unit, "basis": "computed"}
