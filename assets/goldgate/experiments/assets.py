"""The assets that read experiments and the app's prompt commits."""

from goldgate.experiments.commits import read_commits
from goldgate.experiments.records import read_experiments
from goldgate.graph import lake_asset

readers = [
    lake_asset("raw_experiments", "experiments", read_experiments, "raw_projects"),
    lake_asset("raw_app_commits", "experiments", read_commits, "raw_projects"),
]
