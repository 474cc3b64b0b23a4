"""Runs one job in this process, and prints what it cost as a last line of JSON.

python -m benchmarks.history.job daily|decisions
"""

import json
import sys
import time

from benchmarks.ingest.sides import peak_megabytes

from goldgate.automation import decisions
from goldgate.cli import main
from goldgate.cli.running import run_job
from goldgate.policy import load_policy
from goldgate.project import Project

if __name__ == "__main__":
    if sys.argv[1] == "daily":
        main(["run"], standalone_mode=False)
    else:
        with Project(load_policy()) as project:
            run_job(project, decisions.JOB_NAME)
    print(json.dumps({"cpu_seconds": time.process_time(), "megabytes": peak_megabytes()}))
