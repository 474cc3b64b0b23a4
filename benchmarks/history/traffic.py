"""Simulated traffic at a million runs and ten million feedback rows a year.

The sandbox holds all that a daily run can ask for: the last five days, and every reviewed run.
The other runs and their judge scores are written straight into the lake.
"""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from uuid import UUID

from goldgate.project import Project
from goldgate.sandbox import Scenario
from goldgate.sandbox.records import Row, stable_id, v1_time, v2_time
from goldgate.tables.catalog import catalog

RUNS_A_DAY, REVIEWED_A_DAY, SERVED_DAYS = 2740, 55, 5
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
PROJECT = stable_id("project")
RUBRIC_KEYS = ["correctness", "groundedness", "tone"]
JUDGE_KEYS = [*RUBRIC_KEYS, *(f"signal_{number}" for number in range(7))]
QUEUES = {"Review": "triage", "Calibration": "calibration", "Adjudication": "adjudication"}
LEAD, *REVIEWERS = (
    {"email": f"{name}@example.com", "ls_user_id": stable_id(name)}
    for name in ("lead", *(f"reviewer{number}" for number in range(8)))
)
COMMENT = "The reply answers the question and agrees with what the tools returned."

Trace = tuple[Row, list[Row], Row | None]


def policy(days: int, *, is_setup: bool) -> Row:
    return {
        "project": "app",
        "start_date": (TODAY - timedelta(days)).date().isoformat(),
        "write": True,
        "leads": [LEAD["email"]],
        "rubric": {key: {"scale": "binary"} for key in RUBRIC_KEYS},
        "queues": [
            {"name": name, "role": role, "reviewers": 1 if role == "adjudication" else 2}
            for name, role in QUEUES.items()
        ],
        "ingest": {"request_share": 1e6} if is_setup else {},
    }


def scenario(days: int) -> Scenario:
    """The workspace up to the day before yesterday."""
    queues = [{"id": stable_id(name), "name": name} for name in QUEUES]
    records = Scenario([{"id": PROJECT, "name": "app"}], [LEAD, *REVIEWERS], queues=queues)
    for age in range(days, 1, -1):
        for run, feedback, item in traces(age):
            records.runs.append(run)
            records.feedback += feedback
            records.queue_items += [item] if item else []
    return records


def traces(age: int) -> Iterator[Trace]:
    """The runs of the day `age` days ago that the sandbox holds."""
    dice = Random(age)
    for index in range(RUNS_A_DAY if age <= SERVED_DAYS else REVIEWED_A_DAY):
        start = TODAY - timedelta(days=age, seconds=-80_000 * dice.random())
        run, is_good = _run(dice, start), dice.random() < 0.85
        judge = {"type": "model", "metadata": {"judge_version": "v1"}}
        feedback = [
            _feedback(dice, run, key, is_good == (dice.random() < 0.9), judge)
            | {"comment": COMMENT}
            for key in JUDGE_KEYS
        ]
        if index >= REVIEWED_A_DAY:
            yield run, feedback, None
            continue
        people = dice.sample(REVIEWERS, 2)
        feedback += _reviews(dice, run, people, is_good, is_settled=age > 2)
        item = {
            "id": _id(dice),
            "queue_id": stable_id("Calibration" if index < 30 else "Review"),
            "run_id": run["id"],
            "status": "archived",
            "source_type": "RULE",
            "added_at": run["end_time"],
            "last_reviewed_time": v2_time(start + timedelta(minutes=9)),
            "completed_by": [person["ls_user_id"] for person in people],
        }
        yield run, feedback, item


def by_person(person: Row) -> Row:
    return {"type": "app", "ls_user_id": person["ls_user_id"]}


def _reviews(
    dice: Random, run: Row, people: list[Row], is_good: bool, *, is_settled: bool
) -> Iterator[Row]:
    """A lead settles each dispute, and corrects each bad answer, within two days."""
    for key in RUBRIC_KEYS:
        scores = [is_good == (dice.random() < 0.98) for _ in people]
        for person, score in zip(people, scores, strict=True):
            yield _feedback(dice, run, key, score, by_person(person))
        if is_settled and len(set(scores)) > 1:
            yield _feedback(dice, run, f"{key}.final", is_good, by_person(LEAD))
    if is_settled and not is_good:
        final = _feedback(dice, run, "corrected_output.final", True, by_person(LEAD))
        yield final | {"correction": {"answer": "It ships on Friday, and you will get a text."}}


def _id(dice: Random) -> str:
    return str(UUID(int=dice.getrandbits(128), version=4))


def _run(dice: Random, start: datetime) -> Row:
    run_id, order = _id(dice), f"{dice.getrandbits(32):x}"
    return {
        "id": run_id,
        "trace_id": run_id,
        "thread_id": _id(dice),
        "name": "support_agent",
        "run_type": "CHAIN",
        "status": "SUCCESS",
        "is_root": True,
        "start_time": v2_time(start),
        "end_time": v2_time(start + timedelta(seconds=3)),
        "metadata": {"category": dice.choice(["refund", "delivery", "account"])},
        "inputs": {"question": f"Where is order {order}? I was told that it would come last week."},
        "outputs": {"answer": f"Order {order} left the depot today. " + 4 * f"{COMMENT} "},
    }


def _feedback(dice: Random, run: Row, key: str, score: bool, source: Row) -> Row:
    start = datetime.fromisoformat(run["start_time"])
    written = v1_time(start + timedelta(seconds=dice.uniform(10, 300)))
    return {
        "id": _id(dice),
        "run_id": run["id"],
        "created_at": written,
        "modified_at": written,
        "key": key,
        "score": int(score),
        "feedback_source": source,
    }


def write_old_days(project: Project, days: int) -> None:
    """Rewrites the lake with the old days in it, in order of time and a month to a file."""
    database = project.tables.database
    old_runs = f"""
        select
            md5(concat(age, '/', number))::uuid as run_id,
            current_date::timestamptz - to_days(age::integer) + to_seconds(29 * number) as began
        from range({SERVED_DAYS + 1}, {days + 1}) as ages(age),
            range({RUNS_A_DAY - REVIEWED_A_DAY}) as numbers(number)
        where began >= $start and began < $end
    """
    for kind, values in {"runs": {}, "feedback": {"keys": JUDGE_KEYS, "comment": COMMENT}}.items():
        table = catalog()[f"raw_{kind}"]
        project.tables.query(f"create or replace table ingested as from {table.name}")
        shutil.rmtree(project.lake.root / table.name)
        columns = ", ".join(f'"{name}"::{c.type} as "{name}"' for name, c in table.columns.items())
        month = f"""
            with old_runs as ({old_runs})
            select {columns} from (
                from ingested where {table.time} >= $start and {table.time} < $end
                union all by name {Path(__file__).with_name(f"old_{kind}.sql").read_text()}
            )
            order by {table.time}
        """
        for age in range(days, -1, -30):
            span = {"start": TODAY - timedelta(age), "end": TODAY - timedelta(age - 30)}
            project.lake.append(
                table.name, database.sql(month, params=span | values).to_arrow_table()
            )
