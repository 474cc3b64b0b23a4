"""The Dagster instance that keeps the history of runs, shared by the command line and the UI."""

import os
import shutil
from pathlib import Path

from goldgate.files import replacing
from goldgate.policy import Policy


def dagster_home(policy: Policy) -> Path:
    """`DAGSTER_HOME` if set, or else a folder in `data_dir` with Goldgate's `dagster.yaml`."""
    if chosen := os.environ.get("DAGSTER_HOME"):
        return Path(chosen).expanduser().absolute()
    settings = policy.data_dir / "dagster" / "dagster.yaml"
    if not settings.exists():
        with replacing(settings) as draft:
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft)
    return settings.parent
