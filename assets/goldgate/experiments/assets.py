"""The steps that read experiments and the app's prompt commits."""

from goldgate.experiments.commits import read_commits
from goldgate.experiments.records import read_experiments
from goldgate.steps import reader

readers = [
    reader(
        "raw_experiments",
        read_experiments,
        "raw_projects",
        writes=["raw_experiment_results", "raw_preferences"],
    ),
    reader("raw_app_commits", read_commits, "raw_projects"),
]
