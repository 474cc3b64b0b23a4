"""A workspace as rough as a team's. It is simulated: the models are rules, and no review is real.

Its traces come from the real tracers. To add roughness, add to an app in `apps/` and to its
traffic in `orders.py` or `help_centre.py`. A new project is a new module, listed in `PROJECTS`.
"""

import shutil
from pathlib import Path

from support.rough import billing, help_centre, orders
from support.rough.recording import Recording

PROJECTS = (help_centre, orders, billing)


def simulate():
    with Recording([project.POLICY for project in PROJECTS]) as recording:
        for project in PROJECTS:
            project.play(recording.project(project.POLICY["project"]))
    return recording.workspace


def install_apps(folder):
    """Beside a policy, where `evaluate` imports them afresh, as it would a user's app."""
    for app in (Path(__file__).parent / "apps").glob("*.py"):
        shutil.copy(app, folder)
