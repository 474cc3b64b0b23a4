"""What the quality tables add to a daily run, on a simulated year.

    python benchmarks/quality_tables.py

A million runs in about 200 slices have a judge's score on each of three keys, and 10,000 of them
are a reviewed random sample. The tables that quality reads are built first, and timed apart.
"""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import goldgate.quality.changes  # noqa: F401  The daily run has imported pandas and SciPy anyway.
from goldgate.lake.loading import store
from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.catalog import catalog

N_RUNS, KEYS = 1_000_000, ["correct", "grounded", "polite"]
INPUTS = ("runs", "feedback", "judge_scores", "sampled_verdicts")
TABLES = ("quality_tallies", "quality", "quality_changes", "app_versions")
SIMULATED = f"""
    select
        md5(n::text)::uuid::text as run_id,
        n,
        now() - to_seconds(({N_RUNS} - n) * 31) as time,
        n % 100 = 0 as is_sampled
    from range({N_RUNS}) as numbers(n)
"""
ROWS = {
    "raw_runs": """
        select run_id as id, run_id as trace_id, time as start_time, json_object(
            'agent_version', 'v' || (n // 20000),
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
        from simulated, unnest({KEYS}) as keys(key), unnest(['model', 'app']) as s(source_type)
        where source_type = 'model' or is_sampled
        order by n
    """,
}


def fill_lake(project: Project) -> None:
    tables = project.tables
    tables.query(f"create table simulated as {SIMULATED}")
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


def main(folder: Path) -> None:
    policy = Policy(
        project="app",
        start_date=datetime.now(UTC).date() - timedelta(days=365),
        data_dir=folder,
        rubric={key: {"scale": "binary"} for key in KEYS},
        queues=[{"name": "Sample", "role": "calibration"}],
        segments=["tenant", "tier"],
    )
    with Project(policy) as project:
        fill_lake(project)
        for name in (*INPUTS, *TABLES):
            started = time.process_time()
            project.tables.ensure(name)
            role = "added" if name in TABLES else "input"
            print(f"{name} ({role}): {time.process_time() - started:.2f} s CPU", flush=True)
        counts = "select count(*), max(n_reviewed) from quality where key = 'correct'"
        print("Slices and reviews of a key:", *project.tables.query(counts).fetchall()[0])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
