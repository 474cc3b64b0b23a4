"""One seed: three jobs at once among faults, then recovery, then a comparison with a clean run."""

import shutil
from collections import Counter
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, get_args

from benchmarks.faults import world
from benchmarks.faults.jobs import Job, Kind
from benchmarks.faults.site import Broken, Running, Site, State, is_write

from goldgate.sandbox import Before, LostReply, Reply, Request, Reset, Scenario, Truncate

_QUOTING = {"detail": f"Could not process {world.CANARY}"}
_REQUESTS_PER_STORM = 120  # About as many as three jobs make.
_CPU_SECONDS_PER_JOB = {False: 1.5, True: 8}


@dataclass
class Clean:
    """A profile's two days with no fault. The first day's end is where odd seeds start."""

    profile: int
    is_whole: bool
    states: list[State]
    approved: list[set[str]]
    scenario: Scenario
    datasets: dict[str, Any]
    data: Path


def profile_of(seed: int) -> int:
    return seed // 2 % world.PROFILES


def run_clean(profile: int, is_whole: bool, keep_in: Path) -> Clean:
    with _first_day(profile, is_whole) as site:
        first, approved = site.settle(), site.ever_published()
        scenario, datasets = world.as_scenario(site.workspace), deepcopy(site.workspace.datasets)
        data = shutil.copytree(site.folder / "data", keep_in / str(profile), symlinks=True)
        world.live_second_day(site.workspace)
        states = [first, site.settle()]
        approvals = [approved, site.ever_published()]
        return Clean(profile, is_whole, states, approvals, scenario, datasets, data)


def run_seed(seed: int, clean: Clean) -> Counter[str]:
    """Counts what struck, or raises `Broken`. Even seeds are the first day, and odd the second."""
    dice, day = Random(seed), seed % 2
    with _second_day(clean) if day else _first_day(clean.profile, clean.is_whole) as site:
        struck = _storm(site, dice, is_second_day=bool(day))
        site.use_policy()
        state, expected = site.settle(), clean.states[day]
        if unapproved := site.ever_published() - clean.approved[day]:
            raise Broken(f"Published without approval: {unapproved}")
    differences = [
        f"{name} {how}: {row}"
        for name, rows in expected.items()
        for how, odd in (("lacks", rows - state[name]), ("has extra", state[name] - rows))
        for row in odd
    ]
    if differences:
        raise Broken("\n".join(differences))
    return struck


def _first_day(profile: int, is_whole: bool) -> Site:
    site = Site(world.first_day().scenario, world.switches(profile), is_whole)
    world.open_first_day(site.workspace)
    return site


def _second_day(clean: Clean) -> Site:
    site = Site(deepcopy(clean.scenario), world.switches(clean.profile), clean.is_whole)
    site.workspace.datasets.update(deepcopy(clean.datasets))
    shutil.copytree(clean.data, site.folder / "data", symlinks=True)
    return site


def _storm(site: Site, dice: Random, is_second_day: bool) -> Counter[str]:
    faults, struck, running = site.sandbox.faults, Counter[str](), list[Running]()
    # With no patience for retries a fault ends its job, and the next job has to finish the work.
    site.use_policy(retry_seconds=0 if dice.random() < 0.2 else 180)

    def kill_all(_: Request) -> None:
        for each in running:
            each.process.kill()

    injections = _spoil_replies(site, dice)
    if dice.random() < 0.3:
        power_cut = faults.add(Before(kill_all), is_write, after=dice.randrange(14))
        injections.append(("all jobs killed during a write", power_cut))
    with ExitStack() as passing_rows:
        injections.append(("rows moved between pages", _move_rows(site, dice, passing_rows)))
        if is_second_day:
            # People act while the jobs are reading, or just before.
            act = Before(lambda _: world.live_second_day(site.workspace))
            people = faults.add(act, after=dice.choice([0, dice.randrange(60)]))
        jobs = [_job(kind, site.is_whole, dice) for kind in get_args(Kind)]
        running += map(site.start, dice.sample(jobs, len(jobs)))
        for ending in [each.wait() for each in running]:
            if ending is None:
                struck["jobs killed"] += 1
            elif ending.refusal:
                is_disk = "space" in ending.refusal
                struck[f"jobs ended by {'a full disk' if is_disk else 'LangSmith'}"] += 1
            else:
                struck["jobs finished"] += 1
        faults.clear()
        if is_second_day and not people.fired:
            world.live_second_day(site.workspace)
    for name, injection in injections:
        struck[name] += injection.fired
    return struck


def _job(kind: Kind, is_whole: bool, dice: Random) -> Job:
    return Job(
        kind,
        is_whole,
        mishap=dice.choice([None, None, "kill", "kill", "full disk"]),
        after_cpu_seconds=dice.uniform(0, _CPU_SECONDS_PER_JOB[is_whole]),
        largest_file=dice.choice([0, dice.randrange(8192)]),
    )


def _spoil_replies(site: Site, dice: Random) -> list[tuple[str, Any]]:
    waiting = {"Retry-After": "0.1"} if site.workspace.switches.retry_after else {}
    kinds = {
        "429": Reply(429, _QUOTING, waiting),
        "5xx": Reply(dice.choice([500, 502, 503, 504]), _QUOTING),
        "connections reset": Reset(),
        "bodies truncated": Truncate(),
    }
    add, injections = site.sandbox.faults.add, []
    for name, fault in kinds.items():
        anywhere = add(fault, after=dice.randrange(_REQUESTS_PER_STORM), times=dice.randint(1, 2))
        injections += [(name, anywhere), (name, add(fault, is_write, after=dice.randrange(25)))]
    lost = add(LostReply(), is_write, times=3, probability=0.3, seed=dice.getrandbits(32))
    return [*injections, ("replies lost after a write", lost)]


def _move_rows(site: Site, dice: Random, passing_rows: ExitStack) -> Any:
    workspace = site.workspace
    present = [world.passing_row(workspace) for _ in range(15)]

    def remove_all() -> None:
        while present:
            workspace.delete_feedback(present.pop()["id"])

    def move(_: Request) -> None:
        with workspace.lock:
            if present:
                remove_all()
            else:
                present.extend(world.passing_row(workspace) for _ in range(15))

    passing_rows.callback(remove_all)
    return site.sandbox.faults.add(
        Before(move),
        lambda request: (
            request.path.endswith("/feedback") and request.query.get("offset") == ["90"]
        ),
        times=dice.randint(1, 4),
    )
