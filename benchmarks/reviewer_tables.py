"""The reviewer tables beside pandas, krippendorff and scikit-learn, on simulated ratings.

    python benchmarks/reviewer_tables.py

Both sides start from the counted answers, and give agreement (overall, by week, queue and
category), every pair's kappa, each reviewer's bias and the recurring disputes. The baseline has its
answers in memory and gives no intervals. Goldgate reads Parquet, and checks and writes each table.
"""

import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import krippendorff
import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

import goldgate.calibration.reviewers  # noqa: F401  Neither side is timed on its imports.
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.session import Tables

TARGET = 10
N_RUNS, PER_RUN, N_REVIEWERS = 333_334, 3, 200
N_DAYS, N_CATEGORIES, QUEUES = 364, 8, ("Triage", "Calibration")
START = datetime.now(UTC) - timedelta(days=N_DAYS)
SCALES = {
    "ordinal": {"scale": "ordinal", "min": 1, "max": 5, "tolerance": 1, "pass_at": 4},
    "continuous": {"scale": "continuous", "min": 1, "max": 5, "tolerance": 1, "pass_at": 4},
}
INPUTS = ("answers", "verdicts", "review_outcomes", "runs", "rubric", "stg_queues")
TABLES = (
    "shared_answers",
    "reviewer_agreement",
    "reviewer_agreement_slices",
    "reviewer_pairs",
    "reviewer_bias",
    "recurring_disputes",
)
ANSWERS = """
select run_id, reviewer, score, category, queues[1] as queue, week_of(start_time)::text as week
from answers join runs using (run_id) join review_outcomes using (run_id)
"""


def fill_lake(tables: Tables, scale: str) -> None:
    rng = np.random.default_rng(0)
    steps = rng.integers(1, N_REVIEWERS // PER_RUN, (N_RUNS, PER_RUN)).cumsum(axis=1)
    reviewers = (rng.integers(N_REVIEWERS, size=(N_RUNS, 1)) + steps) % N_REVIEWERS
    scores = rng.normal(3.3, 0.9, (N_RUNS, 1)) + rng.normal(0, 0.5, reviewers.shape)
    scores = (scores.round() if scale == "ordinal" else scores).clip(1, 5).tolist()
    ids = [f"{rng.integers(2**32):08x}-0000-4000-8000-{run:012x}" for run in range(N_RUNS)]
    times = [(START + timedelta(N_DAYS * run / N_RUNS)).isoformat() for run in range(N_RUNS)]
    people = [[f"person-{code}" for code in row] for row in reviewers.tolist()]

    def in_batches(name: str, records: Iterator[dict[str, Any]]) -> None:
        while batch := [record for _, record in zip(range(100_000), records, strict=False)]:
            store(tables, name, batch)

    names = [f"person-{code}" for code in range(N_REVIEWERS)]
    members = [{"id": name, "ls_user_id": name, "email": f"{name}@example.com"} for name in names]
    store(tables, "raw_projects", [{"id": "app", "name": "app"}])
    store(tables, "raw_members", members)
    store(tables, "raw_queues", [{"id": name, "name": name} for name in QUEUES])
    runs = (
        {
            "id": ids[run],
            "trace_id": ids[run],
            "start_time": times[run],
            "metadata": {"category": f"topic {run % N_CATEGORIES}"},
        }
        for run in range(N_RUNS)
    )
    items = (
        {
            "id": f"item-{run}",
            "queue_id": QUEUES[run % 5 == 0],
            "item_type": "RUN",
            "status": "archived",
            "project_id": "app",
            "run_id": ids[run],
            "added_at": times[run],
            "last_reviewed_time": times[run],
            "completed_by": people[run],
        }
        for run in range(N_RUNS)
    )
    feedback = (
        {
            "id": f"feedback-{run}-{person}",
            "run_id": ids[run],
            "key": "quality",
            "score": score,
            "created_at": times[run],
            "feedback_source": {"type": "app", "ls_user_id": person},
        }
        for run in range(N_RUNS)
        for person, score in zip(people[run], scores[run], strict=True)
    )
    for name, records in {"runs": runs, "queue_items": items, "feedback": feedback}.items():
        in_batches(f"raw_{name}", records)


def alpha(answers: pd.DataFrame, scale: str) -> float:
    level = "ordinal" if scale == "ordinal" else "interval"
    counts = answers.groupby(["run_id", "score"]).size()
    cells = np.zeros(counts.index.levshape)
    cells[tuple(counts.index.codes)] = counts
    domain = counts.index.levels[1].to_numpy()
    return krippendorff.alpha(value_counts=cells, value_domain=domain, level_of_measurement=level)


def baseline(answers: pd.DataFrame, scale: str) -> dict[str, Any]:
    alphas = {"all": alpha(answers, scale)}
    for dimension in ("week", "queue", "category"):
        alphas |= {name: alpha(rows, scale) for name, rows in answers.groupby(dimension)}

    scores = answers[["run_id", "reviewer", "score"]].astype({"score": int})
    pairs = scores.merge(scores, on="run_id").query("reviewer_x < reviewer_y")
    kappas = {
        names: cohen_kappa_score(
            rows.score_x, rows.score_y, labels=range(1, 6), weights="quadratic"
        )
        for names, rows in pairs.groupby(["reviewer_x", "reviewer_y"])
    }

    on_run = answers.groupby("run_id")
    others = (on_run.score.transform("sum") - answers.score) / (on_run.score.transform("size") - 1)
    runs = on_run.agg(low=("score", "min"), high=("score", "max"), category=("category", "first"))
    disputes = runs.query("high - low > 1 or (low < 4 <= high)").value_counts()
    return {
        "alphas": alphas,
        "kappas": kappas,
        "bias": (answers.score - others).groupby(answers.reviewer).mean(),
        "n_disputes": disputes[disputes >= 3].sum(),
    }


def assert_same(tables: Tables, expected: dict[str, Any]) -> None:
    queries = {
        "alphas": "select 'all', alpha from reviewer_agreement "
        "union all select slice, alpha from reviewer_agreement_slices",
        "kappas": "select (reviewer, other_reviewer), kappa from reviewer_pairs",
    }
    for name, query in queries.items():
        found = dict(tables.query(query).fetchall())
        assert found.keys() == expected[name].keys(), name
        ours = np.array([found[key] for key in expected[name]], dtype=float)
        np.testing.assert_allclose(ours, list(expected[name].values()), rtol=0, atol=1e-9)
    assert tables.value("select sum(n_disputes) from recurring_disputes") == expected["n_disputes"]
    # The two estimate bias differently, so they agree only as far as sampling noise allows.
    bias = pd.Series(dict(tables.query("select reviewer, raw_bias from reviewer_bias").fetchall()))
    assert bias.corr(expected["bias"]) > 0.95


def interval_alpha(answers: pd.DataFrame) -> float:
    """With equal numbers of ratings, alpha is a ratio of two variances."""
    return 1 - answers.groupby("run_id").score.var().mean() / answers.score.var()


def compare(folder: Path, scale: str) -> bool:
    policy = Policy(
        project="app",
        start_date=START.date(),
        data_dir=folder,
        rubric={"quality": SCALES[scale]},
        queues=[{"name": name, "reviewers": PER_RUN} for name in QUEUES],
    )
    with Project(policy) as project:
        tables = project.tables
        fill_lake(tables, scale)
        for name in INPUTS:
            tables.ensure(name)
        seconds, cpu = {}, time.process_time()
        for name in TABLES:
            started = time.perf_counter()
            tables.check(name)
            seconds[name] = time.perf_counter() - started
        ours, our_cpu = sum(seconds.values()), time.process_time() - cpu
        parts = ", ".join(f"{name} {taken:.2f}" for name, taken in seconds.items())
        print(f"{scale}: Goldgate {ours:.2f} s, {our_cpu:.2f} s CPU ({parts})", flush=True)

        answers = tables.arrow(ANSWERS).to_pandas()
        started, cpu = time.perf_counter(), time.process_time()
        try:
            expected = baseline(answers, scale)
        except MemoryError as error:
            print(f"{scale}: the baseline ran out of memory. {error}")
            found = tables.value("select alpha from reviewer_agreement")
            np.testing.assert_allclose(found, interval_alpha(answers), rtol=0, atol=1e-9)
            return True
        theirs, their_cpu = time.perf_counter() - started, time.process_time() - cpu
        assert_same(tables, expected)
        print(f"{scale}: baseline {theirs:.2f} s, {their_cpu:.2f} s CPU")
        print(
            f"{scale}: {theirs / ours:.1f}x (target {TARGET}x), {their_cpu / our_cpu:.1f}x by CPU"
        )
        return theirs / ours >= TARGET


def main() -> int:
    with TemporaryDirectory() as folder:
        met = [compare(Path(folder, scale), scale) for scale in SCALES]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
