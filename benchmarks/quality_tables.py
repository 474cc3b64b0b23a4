"""What the quality tables add to a daily run, on a simulated year.

    python benchmarks/quality_tables.py [RUNS]

A million runs in about 200 slices have ten judge scores each, three of them on rubric keys, and
one in 100 is in the reviewed random sample. Timed are the tables of rates, changes, failures,
the judge's errors and what to review next. The tables that they read are built first.
"""

import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import goldgate.quality.changes  # noqa: F401  The daily run has imported pandas and SciPy anyway.
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.catalog import catalog

KEYS = ["correct", "grounded", "polite"]
JUDGE_KEYS = [*KEYS, *(f"signal_{number}" for number in range(7))]
INPUTS = (
    *("runs", "feedback", "judge_scores", "judge_comparisons", "reviewed_content", "notes"),
    *("trajectory_checks", "examples", "queued_runs"),
)
TABLES = (
    *("reviewed_signals", "quality_tallies", "quality", "quality_changes", "app_versions"),
    *("judge_slices", "judge_disagreements", "failures", "failure_modes"),
    *("doubted_passes", "review_candidates", "reviewer_checks"),
)
SIMULATED = """
    select
        md5(n::text)::uuid::text as run_id,
        n,
        now() - to_seconds(($n_runs - n) * 31_000_000 // $n_runs) as time,
        n % 100 = 0 as is_sampled
    from range($n_runs) as numbers(n)
"""
ROWS = {
    "raw_runs": """
        select run_id as id, run_id as trace_id, time as start_time, json_object(
            'agent_version', 'v' || (n * 50 // (select count(*) from simulated)),
            'category', 'topic ' || (hash(n, 1) % 20),
            'tenant', 't' || (hash(n, 2) % 75),
            'tier', 'tier ' || (hash(n, 3) % 3)
        ) as metadata
        from simulated
    """,
    "raw_feedback": f"""
        select
            md5(concat(n, key, source_type))::uuid::text as id,
            run_id,
            key,
            (hash(n, key) % 100 + hash(n, key, source_type) % 20 < 95)::integer as score,
            source_type,
            source_type = 'app' as is_by_person,
            if(is_by_person, 'ann', null) as ls_user_id,
            time as created_at
        from (
            select *, unnest({JUDGE_KEYS}) as key, 'model' as source_type from simulated
            union all
            select *, unnest({KEYS}), 'app' from simulated where is_sampled
        )
        order by n
    """,
}


def fill_lake(project: Project, n_runs: int) -> None:
    tables = project.tables
    tables.query(f"create table simulated as {SIMULATED}", n_runs=n_runs)
    for name, rows in ROWS.items():
        marked = f"select *, now() as observed_at, false as is_deleted from ({rows})"
        columns = catalog()[name].columns
        typed = ", ".join(
            f'"{each}"::{column.type} as "{each}"' for each, column in columns.items()
        )
        query = f"select {typed} from ({catalog()[name].empty_sql} union all by name {marked})"
        project.lake.append(name, tables.database.sql(query).to_arrow_table())
    store(tables, "raw_projects", [{"id": "app", "name": "app"}])
    store(tables, "raw_members", [{"id": "ann", "ls_user_id": "ann", "email": "ann@example.com"}])
    store(tables, "raw_queues", [{"id": "Sample", "name": "Sample"}])
    same = {"queue_id": "Sample", "item_type": "RUN", "status": "archived", "source_type": "RULE"}
    sampled = "select run_id as id, run_id, time::text as added_at from simulated where is_sampled"
    items = (row | same | {"completed_by": ["ann"]} for row in tables.rows(sampled))
    store(tables, "raw_queue_items", items)
    tables.query("drop table simulated")


def policy_for(folder: Path) -> Policy:
    return Policy(
        project="app",
        start_date=datetime.now(UTC).date() - timedelta(days=365),
        data_dir=folder,
        rubric={key: {"scale": "binary"} for key in KEYS},
        queues=[{"name": "Sample", "role": "calibration"}],
        segments=["tenant", "tier"],
        failure_modes={"invented_figure": "The reply gives a number that its sources do not."},
    )


def seconds_to_build(project: Project, name: str) -> tuple[float, float]:
    """Of CPU, and on the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    project.tables.ensure(name)
    return time.process_time() - cpu, time.perf_counter() - clock


def report(project: Project) -> None:
    for name in INPUTS:
        project.tables.ensure(name)
    costs = {name: seconds_to_build(project, name) for name in TABLES}
    costs["In all"] = tuple(map(sum, zip(*costs.values(), strict=True)))
    for name, (cpu, clock) in costs.items():
        print(f"{name}: {cpu:.2f} s CPU, {clock:.2f} s")
    counts = "select count(*), max(n_reviewed) from quality where key = 'correct'"
    print("Slices and reviews of a key:", *project.tables.query(counts).fetchall()[0])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, Project(policy_for(Path(scratch))) as simulated:
        fill_lake(simulated, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        report(simulated)
