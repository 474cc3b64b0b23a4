"""Four ways to get the same runs and feedback to disk, each measured in a process of its own.

    python -m benchmarks.ingest.sides SIDE PROJECT_ID START [runs] [feedback]

Each side imports its own libraries before the clock starts, and so pays only for their memory.
The parts that a library loads on first use count, on every side.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

FIELDS = [
    *("ID", "TRACE_ID", "THREAD_ID", "NAME", "RUN_TYPE", "STATUS", "IS_ROOT"),
    *("START_TIME", "END_TIME", "METADATA", "TAGS"),
]
COMPARED = {
    "runs": "id::text, trace_id::text, thread_id::text, name, run_type, status, is_root, "
    "epoch_us(start_time), epoch_us(end_time), to_json(metadata) ->> 'category', "
    "to_json(tags) ->> 0",
    "feedback": "id::text, run_id::text, trace_id::text, key, score::double, comment, "
    "epoch_us(created_at), epoch_us(modified_at)",
}
CHECKSUMS = {
    kind: f"select count(*), bit_xor(hash({columns})) from {{}}"
    for kind, columns in COMPARED.items()
}

THREADS = 12  # As many requests at once as Goldgate makes.

Side = tuple[Callable[[str], object], Callable[[str], Any]]
"""What loads runs or feedback, and what gives the checksum of the result."""


def goldgate(project_id: str, start: str) -> Side:
    from goldgate.ingest import feedback, runs
    from goldgate.ingest.ledger import days_between, today
    from goldgate.orchestration.tuning import tune_process
    from goldgate.policy import load_policy
    from goldgate.project import Project

    tune_process()  # As every command and job does.
    project = Project(load_policy())
    days = days_between(project.policy.start_date, today())
    return (
        lambda kind: (runs if kind == "runs" else feedback).read_days(project, days),
        lambda kind: project.tables.query(CHECKSUMS[kind].format(f"live(raw_{kind})")).fetchone(),
    )


def sdk(project_id: str, start: str, *, by_day: bool = False) -> Side:
    """`by_day` reads each day's feedback in a thread, and waits out any 429 as the SDK does."""
    import duckdb
    import langsmith
    import pandas as pd

    url, key = os.environ["LANGSMITH_ENDPOINT"], os.environ["LANGSMITH_API_KEY"]
    database = duckdb.connect("sdk.duckdb")

    def load(kind: str) -> None:
        if kind == "runs":
            runs = langsmith.Langsmith(base_url=url, api_key=key).runs.query(
                project_ids=[project_id],
                min_start_time=start,
                is_root=True,
                selects=FIELDS,
                page_size=1000,
            )
            frame = pd.DataFrame(run.to_dict() for run in runs)
        else:
            listing = partial(
                langsmith.Client(api_url=url, api_key=key).list_feedback, session=[project_id]
            )
            rows = _in_threads(listing, datetime.fromisoformat(start)) if by_day else listing()
            frame = pd.DataFrame(row.model_dump() for row in rows)
        database.from_df(frame).create(kind)

    return load, lambda kind: database.execute(CHECKSUMS[kind].format(kind)).fetchone()


def _in_threads(listing: Callable[..., Iterable[Any]], start: datetime) -> Iterable[Any]:
    def read(day: int) -> list[Any]:
        first = start + timedelta(days=day)
        last = first + timedelta(days=1, microseconds=-1)
        return list(listing(min_created_at=first.isoformat(), max_created_at=last.isoformat()))

    with ThreadPoolExecutor(THREADS) as pool:
        return chain.from_iterable(pool.map(read, range((datetime.now(UTC) - start).days + 1)))


def dlt(project_id: str, start: str) -> Side:
    os.environ.update(RUNTIME__DLTHUB_TELEMETRY="false", RUNTIME__LOG_LEVEL="ERROR")
    import dlt as library
    import duckdb
    from dlt.sources.rest_api import rest_api_source

    query = {"project_ids": [project_id], "min_start_time": start, "is_root": True}
    endpoints = {
        "runs": {
            "path": "api/v2/runs/query",
            "method": "POST",
            "json": query | {"selects": FIELDS, "page_size": 1000},
            "data_selector": "items",
            "paginator": {
                "type": "cursor",
                "cursor_path": "next_cursor",
                "cursor_body_path": "cursor",
            },
        },
        "feedback": {
            "path": "api/v1/feedback",
            "params": {"session": project_id},
            "data_selector": "$",
            "paginator": {"type": "offset", "limit": 100, "total_path": None},
        },
    }
    client = {
        "base_url": os.environ["LANGSMITH_ENDPOINT"],
        "headers": {"X-API-Key": os.environ["LANGSMITH_API_KEY"]},
    }
    pipeline = library.pipeline("loaded", "pipelines", destination="duckdb", dataset_name="raw")

    def load(kind: str) -> None:
        # Nested values stay JSON, as on the other sides, which also spares dlt its child tables.
        resource = {"name": kind, "endpoint": endpoints[kind], "max_table_nesting": 0}
        pipeline.run(rest_api_source({"client": client, "resources": [resource]}))

    def checksum(kind: str) -> Any:
        with duckdb.connect("loaded.duckdb") as database:
            return database.execute(CHECKSUMS[kind].format(f"raw.{kind}")).fetchone()

    return load, checksum


def peak_megabytes() -> float:
    """From Linux, as `getrusage` would include the peak of the process that started this one."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(side: str, project_id: str, start: str, *kinds: str) -> None:
    sides = {"goldgate": goldgate, "sdk": sdk, "threads": partial(sdk, by_day=True), "dlt": dlt}
    load, checksum = sides[side](project_id, start)
    wall, cpu = time.perf_counter(), time.process_time()
    for kind in kinds:
        load(kind)
    cost = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
    cost["megabytes"] = peak_megabytes()
    print(json.dumps(cost | {"answer": [checksum(kind) for kind in kinds]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
