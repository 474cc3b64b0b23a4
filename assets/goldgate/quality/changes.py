"""Sets each slice against its baseline."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.quality import readings
from goldgate.quality.falls import NO_EVIDENCE, evidence, has_recovered
from goldgate.quality.learning import sampled_reviews
from goldgate.quality.slices import UNNAMED, dated, dimensions, tallies_of
from goldgate.stats import changes
from goldgate.stats.arrays import Codes, Flags
from goldgate.stats.changes import BASELINE_DAYS, MIN_REVIEWS, Changes, allowed_error, compare
from goldgate.stats.pass_rate import rates
from goldgate.tables.session import Row, Tables

_EARLIER = "previous 4 weeks"
_REST = "rest"
_BY_PRECEDENCE = ("version", "since", "week")
_NUMBER = re.compile(r"[\d.]+")
_LIVE_FOR = pd.Timedelta(days=2)
"""A version is live if its last run is this near the last run of all."""
_RECENT = pd.Timedelta(days=BASELINE_DAYS)


def quality_changes(tallies: pa.Table, tables: Tables) -> list[Row]:
    rows = list(_all_changes(tallies, tables))
    # One fall usually shows in a version, a week and a start day at once.
    sure = [row for row in rows if row["is_current"] and row["verdict"] != "unclear"]
    sure.sort(key=lambda row: (_BY_PRECEDENCE.index(row["dimension"]), -abs(row["difference"])))
    headlines = {(row["key"], row["verdict"]): row for row in reversed(sure)}
    told = {(row["key"], *place) for row in headlines.values() for place in row["places"]}
    for row in rows:
        row["is_headline"] = headlines.get((row["key"], row["verdict"])) is row
        row["repeats_headline"] = (row["key"], row["dimension"], row["slice"]) in told
    return rows


def _all_changes(tallies: pa.Table, tables: Tables) -> Iterator[Row]:
    found = [each for each in dimensions(tallies) if tallies_of(each[2]).any()]
    n_keys = len({key for key, _, _ in found})
    n_segments = sum(
        int(np.sum(rates(tallies_of(slices)).n_reviewed >= MIN_REVIEWS))
        for _, dimension, slices in found
        if dimension not in ("day", "version")
    )
    reviews = cache(lambda: sampled_reviews(tables))
    for key, dimension, slices in found:
        if dimension == "day":
            rows = _over_time(dated(slices), n_keys)
        elif dimension == "version":
            rows = _of_versions(slices[~slices["slice"].isin(UNNAMED)], n_keys)
        else:
            error = allowed_error("segment", n_segments // n_keys, n_keys)
            rows = _against_the_rest(dimension, slices, error)
        for row in rows:
            row |= NO_EVIDENCE | {"key": key, "is_weak_spot": False}
            if row["verdict"] == "worse":
                row |= evidence(row, reviews())
                if row["baseline"] == _REST and dimension != "version":
                    idle = _idle(slices)[slices["slice"] == row["slice"]].item()
                    row["is_weak_spot"] = bool(
                        idle <= _RECENT and not has_recovered(row, reviews())
                    )
            yield row | {"reading": readings.of_change(row)}


def _of_versions(versions: pd.DataFrame, n_keys: int) -> Iterator[Row]:
    if len(versions) < 2:
        return
    tallies, names = tallies_of(versions), versions["slice"].to_numpy()
    found, later = rates(tallies), np.arange(1, len(versions))
    # A release that was hardly reviewed, such as a quick fix, is passed over as a baseline.
    is_measured = found.n_reviewed >= MIN_REVIEWS
    last_measured = np.maximum.accumulate(np.where(is_measured, np.arange(len(names)), -1))[:-1]
    before = np.where(last_measured >= 0, last_measured, later - 1)

    idle = _idle(versions).to_numpy()
    error = allowed_error(
        "version", int(np.sum(is_measured & (idle < pd.Timedelta(days=365)))), n_keys
    )
    compared = compare(found[later], found[before], error)

    # A fall outlives its version for four weeks, unless those that followed make up half of it.
    is_live = idle <= _LIVE_FOR
    live_from = rates(np.cumsum((tallies * is_live[:, None])[::-1], axis=0)[::-1])[later]
    halfway = (compared.own.value + compared.baseline.value) / 2
    is_inherited = (compared.difference < 0) & (live_from.value < halfway)
    is_current = is_live[later] | (is_inherited & (idle[later] <= _RECENT))
    is_current &= _is_in_order(versions.iloc[before], versions.iloc[later])
    yield from _rows("version", names[later], names[before], compared, error, is_current)


def _idle(slices: pd.DataFrame) -> pd.Series:
    """From each one's last run to the last run of all."""
    idle: pd.Series = (slices["last_seen"].max() - slices["last_seen"]).fillna(pd.Timedelta(0))
    return idle


def _is_in_order(earlier: pd.DataFrame, later: pd.DataFrame) -> Flags:
    """Of two that start together, v10 follows v9. Nothing says which of two models came first."""
    starts = [side["first_seen"].to_numpy() for side in (earlier, later)]
    stems = [[_NUMBER.sub("", name) for name in side["slice"]] for side in (earlier, later)]
    is_known: Flags = (starts[0] != starts[1]) | (np.array(stems[0]) == np.array(stems[1]))
    return is_known


def _over_time(dates: pd.DataFrame, n_keys: int) -> Iterator[Row]:
    if dates.empty:
        return
    tallies = tallies_of(dates)
    days, mondays = (
        dates[name].to_numpy("datetime64[D]").astype(int) for name in ("day", "monday")
    )

    starts, error = np.unique(mondays)[1:], allowed_error("week", 0, n_keys)
    weeks = changes.against_earlier(days, tallies, starts, starts + 7, error)
    latest = starts[weeks.has_enough_reviews & (starts > days[-1] - BASELINE_DAYS)][-1:]
    yield from _rows("week", _dates(starts), _EARLIER, weeks, error, np.isin(starts, latest))

    error = allowed_error("since", 0, n_keys)
    if (start := changes.likeliest_start(days, tallies, error)) is not None:
        starts = np.array([start])
        since = changes.against_earlier(days, tallies, starts, days[-1:] + 1, error)
        yield from _rows("since", _dates(starts), _EARLIER, since, error, True)


def _against_the_rest(dimension: str, slices: pd.DataFrame, error: float) -> Iterator[Row]:
    if len(slices) > 1:
        tallies = tallies_of(slices)
        compared = compare(rates(tallies), rates(tallies.sum(axis=0) - tallies), error)
        yield from _rows(dimension, slices["slice"].to_numpy(), _REST, compared, error, False)


def _dates(days: Codes) -> np.ndarray:
    return np.datetime_as_string(days.astype("datetime64[D]"))


def _rows(
    dimension: str,
    names: np.ndarray,
    baselines: np.ndarray | str,
    compared: Changes,
    error: float,
    is_current: Flags | bool,
) -> list[Row]:
    table = pd.DataFrame(
        {"dimension": dimension, "slice": names, "baseline": baselines, "is_current": is_current}
        | figures(compared, error)
    )
    rows: list[Row] = pa.Table.from_pandas(table.round(9)).to_pylist()
    return rows


def figures(compared: Changes, error: float) -> dict[str, object]:
    """The columns that describe a comparison."""
    verdicts, needed = compared.verdicts, compared.more_reviews_needed(error)
    return {
        "n_reviewed": compared.own.n_reviewed.round().astype(int),
        "n_baseline_reviewed": compared.baseline.n_reviewed.round().astype(int),
        "rate": compared.own.value,
        "baseline_rate": compared.baseline.value,
        "difference": compared.difference,
        "difference_low": compared.low,
        "difference_high": compared.high,
        "verdict": verdicts,
        "more_reviews_needed": pd.array(np.where(verdicts == "unclear", needed, np.nan), "Int64"),
    }
