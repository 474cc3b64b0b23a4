"""Runs one job in this process, and prints what it cost as a last line of JSON.

python -m benchmarks.history.job daily|decisions|maintenance|...
"""

import json
import sys
import time

from benchmarks.ingest.sides import peak_megabytes

from goldgate.cli import main
from goldgate.orchestration.tuning import tune_process


def launch(job: str) -> None:
    """Starts as a command does: the collector is tuned before the imports."""
    tune_process()

    from goldgate.cli.running import run_job
    from goldgate.policy import load_policy
    from goldgate.project import Project

    with Project(load_policy()) as project:
        run_job(project, f"goldgate_{job}")


if __name__ == "__main__":
    if sys.argv[1] == "daily":
        main(["run"], standalone_mode=False)
    else:
        launch(sys.argv[1])
    print(json.dumps({"cpu_seconds": time.process_time(), "megabytes": peak_megabytes()}))
