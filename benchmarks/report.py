"""Times the two pages, on a warehouse as it is and with a busy year's reviews.

python benchmarks/report.py goldgate-demo/data
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from goldgate.report.page import render
from goldgate.tables.warehouse import FILE_NAME

_BY_KEY = ("verdicts", "answers")
_BY_RUN = (
    *_BY_KEY,
    "runs",
    "reviews",
    "review_states",
    "calibration_sample",
    "reviewed_content",
    "notes",
)


def enlarge(warehouse: duckdb.DuckDBPyConnection) -> None:
    """To thirty times the runs, answered on five times the keys."""
    for tables, copies, change in (
        (_BY_KEY, 4, "key || n as key"),
        (_BY_RUN, 29, "md5(run_id || n) as run_id"),
    ):
        for table in tables:
            warehouse.execute(
                f"insert into {table} select {table}.* replace ({change}) "
                f"from {table}, range({copies}) as copies(n)"
            )


def main(data_dir: Path) -> None:
    print("| Runs in review | Answers | CPU seconds | `report.html` | `conversations.html` |")
    print("|---|---|---|---|---|")
    for is_enlarged in (False, True):
        with (
            tempfile.TemporaryDirectory() as folder,
            duckdb.connect(shutil.copy(data_dir / FILE_NAME, folder)) as warehouse,
        ):
            if is_enlarged:
                enlarge(warehouse)
            counts = "select count(*), (select count(*) from answers) from review_states"
            [(n_runs, n_answers)] = warehouse.execute(counts).fetchall()
            start = time.process_time()
            sizes = " | ".join(f"{len(page.encode()) / 1e6:.1f} MB" for page in render(warehouse))
            print(f"| {n_runs:,} | {n_answers:,} | {time.process_time() - start:.1f} | {sizes} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
