"""The asset that checks production traces."""

from goldgate.graph import lake_asset
from goldgate.trajectories.production import check_production

raw_trajectory_checks = lake_asset(
    "raw_trajectory_checks", "trajectories", check_production, "runs"
)
