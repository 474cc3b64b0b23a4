"""The demo scenario: a simulated support agent, its judge and its reviewers, with planted truths.

Every ticket, person and score here is made up by a seeded random generator.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from random import Random
from string import Template

from goldgate.sandbox import Scenario
from goldgate.sandbox.demo import agent, cases, judge, reviewers, workspace
from goldgate.sandbox.demo.recorder import Recorder
from goldgate.sandbox.demo.timeline import Timeline
from goldgate.sandbox.demo.truths import Truths

__all__ = ["Demo", "Truths", "simulate"]

MIN_DAYS = 10


@dataclass(frozen=True)
class Demo:
    """A workspace to serve, the text of its `goldgate.yaml`, and what there is to find in it."""

    scenario: Scenario
    policy: str
    truths: Truths


def simulate(seed: int = 7, now: datetime | None = None, days: int = 60, scale: float = 1) -> Demo:
    """Simulate `days` of traffic up to `now`, at about 67 runs a day times `scale`.

    The scripted cases are there at any size. The statistical truths (the harsh reviewer, the
    drift, the flood) need the default size to be found.
    """
    if days < MIN_DAYS:
        raise ValueError(f"The demo needs {MIN_DAYS} days for its disputes to be settled.")
    rng = Random(seed)
    timeline = Timeline((now or datetime.now(UTC)).astimezone(UTC), days)
    recorder = Recorder(timeline.now, rng)
    truths = Truths(
        harsh_reviewer=workspace.HARSH_REVIEWER.email,
        harshness=reviewers.HARSHNESS,
        drift_starts=timeline.drift_starts.date(),
        flood_day=timeline.outage_day,
        bad_version_ships=timeline.careless_agent_ships.date(),
    )

    workspace.set_up(recorder, timeline)
    support = agent.Agent(recorder, timeline, truths, rng)
    team = reviewers.Team(recorder, timeline, truths, rng)
    for conversation in support.traffic(seed, scale):
        team.receive(conversation, judge.react(conversation[-1], recorder, timeline, rng))
    rng.seed(seed)
    cases.plant(support, team, timeline, truths, rng)

    policy = Template(files(__name__).joinpath("goldgate.yaml").read_text(encoding="utf-8"))
    return Demo(recorder.scenario, policy.substitute(start_date=timeline.start.date()), truths)
