"""The step that checks production traces."""

from goldgate.steps import reader
from goldgate.trajectories.production import check_production

raw_trajectory_checks = reader("raw_trajectory_checks", check_production, "runs")
