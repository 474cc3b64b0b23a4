"""One seed: three jobs at once among faults, then recovery, then a comparison with a clean run."""

import re
import shutil
from collections import Counter
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from threading import Barrier, BrokenBarrierError
from typing import Any

from benchmarks.faults import world
from benchmarks.faults.accidents import ACCIDENTS, Scene, strike
from benchmarks.faults.jobs import Ending, Job, Kind
from benchmarks.faults.site import Broken, Running, Site, State, is_write, require_same

from goldgate.sandbox import Before, LostReply, Reply, Request, Reset, Scenario, Truncate

_QUOTING = {"detail": f"Could not process {world.CANARY}"}
_NEXT_JOBS: list[Kind] = ["judge", "upkeep"]
_ROUTES = [
    *("POST .*/runs/query", "GET .*/feedback$", "GET .*/items", "POST .*/items$"),
    *("(POST|PATCH|DELETE) .*/examples", "PUT .*/tags", "(POST|DELETE) .*/feedback(/|$)"),
    "POST .*/commits",
]
_FAILED_REQUEST = re.compile(
    r"Cannot reach LangSmith|LangSmith at \S+ answered (429|50\d)|Could not .* in LangSmith"
)

# About what three jobs take, so that a fault may strike at any point of them.
_REQUESTS, _WRITES = 160, 25
# Of a clean first run's CPU time. Jobs that overlap use each other's builds.
_CPU_SHARES: dict[Kind, float] = {"scheduled": 0.7, "sensor": 0.4, "backfill": 0.9}


@dataclass
class Clean:
    """A profile's two days with no fault. The first day's end is where odd seeds start."""

    profile: int
    is_whole: bool
    states: list[State]
    approved: list[set[str]]
    scenario: Scenario
    written: dict[str, dict[str, Any]]
    """What a scenario cannot hold."""
    data: Path
    cpu_seconds: float


def profile_of(seed: int) -> int:
    return seed // 2 % world.PROFILES


def run_clean(profile: int, is_whole: bool, keep_in: Path) -> Clean:
    with _first_day(profile, is_whole) as site:
        first, approved = site.settle(), site.ever_published()
        scenario = world.as_scenario(site.workspace)
        written = {
            name: deepcopy(getattr(site.workspace, name)) for name in ("datasets", "prompts")
        }
        data = shutil.copytree(site.folder / "data", keep_in / str(profile), symlinks=True)
        world.live_second_day(site.workspace)
        states = [first, site.settle()]
        approvals = [approved, site.ever_published()]
        return Clean(
            profile, is_whole, states, approvals, scenario, written, data, site.longest_job
        )


def run_seed(seed: int, clean: Clean, *, has_accident: bool = True) -> Counter[str]:
    """Counts what struck, or raises `Broken`. Even seeds are the first day, and odd the second."""
    dice, day = Random(seed), seed % 2
    with _second_day(clean) if day else _first_day(clean.profile, clean.is_whole) as site:
        struck = _storm(site, dice, clean.cpu_seconds, is_second_day=bool(day))
        site.use_policy()
        state, expected = site.settle(), clean.states[day]
        if unapproved := site.ever_published() - clean.approved[day]:
            raise Broken(f"Published without approval: {unapproved}")
        require_same(expected, state)
        if day and has_accident:
            accident = list(ACCIDENTS)[seed // 2 % len(ACCIDENTS)]
            among_faults = partial(_among_faults, site, dice, clean.cpu_seconds, struck)
            strike(accident, Scene(site, clean.data / "lake", dice, among_faults))
            struck[accident] += 1
    return struck


def run_crowd(*, has_locks: bool = True, patience: float = 15) -> None:
    """Three jobs, of which the first to add items waits for another to do the same.

    Random faults seldom bring two jobs to one write at one moment, which is when locks matter.
    """
    with _first_day(0, False) as site:
        meeting = Barrier(2)

        def wait(_: Request) -> None:
            with suppress(BrokenBarrierError):
                meeting.wait(patience)

        site.run(Job(("reading",), False))
        site.sandbox.faults.add(Before(wait), "POST .*/items$", times=2)
        job = Job(("queueing", "scheduled"), False, has_locks=has_locks)
        for running in [site.start(job) for _ in range(3)]:
            _outcome(True, job, running.wait())
        items = Counter(
            (item["queue_id"], item["run_id"]) for item in site.workspace.items.rows.values()
        )
        if doubled := [item for item, count in items.items() if count > 1]:
            raise Broken(f"Queued twice: {doubled}")


def _among_faults(
    site: Site, dice: Random, cpu_seconds: float, struck: Counter[str], job: Job
) -> bool:
    injections = _spoil_replies(site, dice)
    moment = dice.uniform(0, cpu_seconds)
    job = replace(job, mishap=dice.choice([None, "kill"]), after_cpu_seconds=moment)
    ending = site.start(job).wait()
    struck[_outcome(True, job, ending)] += 1
    site.sandbox.faults.clear()
    for name, injection in injections:
        struck[name] += injection.fired
    return ending is not None


def _first_day(profile: int, is_whole: bool) -> Site:
    site = Site(world.first_day().scenario, world.switches(profile), is_whole)
    world.open_first_day(site.workspace)
    return site


def _second_day(clean: Clean) -> Site:
    site = Site(deepcopy(clean.scenario), world.switches(clean.profile), clean.is_whole)
    for name, rows in clean.written.items():
        getattr(site.workspace, name).update(deepcopy(rows))
    shutil.copytree(clean.data, site.folder / "data", symlinks=True)
    return site


def _storm(site: Site, dice: Random, cpu_seconds: float, is_second_day: bool) -> Counter[str]:
    faults, struck, running = site.sandbox.faults, Counter[str](), list[Running]()
    # With no patience for retries a fault ends its job, and the next job has to finish the work.
    [weather] = dice.choices(["retries", "no retries", "outage"], [65, 15, 20])
    has_retries = weather == "retries"
    site.use_policy(retry_seconds=180 if has_retries else 0)

    def kill_all(_: Request) -> None:
        for each in running:
            each.process.kill()

    injections = (_fail_one_route if weather == "outage" else _spoil_replies)(site, dice)
    if dice.random() < 0.3:
        power_cut = faults.add(Before(kill_all), is_write, after=dice.randrange(_WRITES))
        injections.append(("times that all jobs were killed during a write", power_cut))
    with ExitStack() as passing_rows:
        injections.append(
            ("times that rows moved between pages", _move_rows(site, dice, passing_rows))
        )
        if is_second_day:
            # People act while the jobs are reading, or just before.
            act = Before(lambda _: world.live_second_day(site.workspace))
            people = faults.add(act, after=dice.choice([0, dice.randrange(60)]))
        jobs = [
            _job(kind, site.is_whole, dice, cpu_seconds)
            for kind in dice.sample(list(_CPU_SHARES), 3)
        ]
        running += map(site.start, jobs)
        endings = [each.wait() for each in running]
        struck.update(map(partial(_outcome, has_retries), jobs, endings))
        faults.clear()
        if is_second_day and not people.fired:
            world.live_second_day(site.workspace)
    for name, injection in injections:
        struck[name] += injection.fired
    return struck


def _outcome(has_retries: bool, job: Job, ending: Ending | None) -> str:
    """Neither another job's overlap nor a request that could be retried may end a job."""
    if ending is None:
        return "jobs killed"
    if not ending.refusal:
        return "jobs finished"
    if job.mishap == "full disk" and "Free some" in ending.refusal:
        return "jobs ended by a full disk"
    if not has_retries and _FAILED_REQUEST.match(ending.refusal):
        return "jobs ended by a failed request"
    raise Broken(f"No fault explains this failure of {job}: {ending.refusal}\n{ending.cause}")


def _job(kind: Kind, is_whole: bool, dice: Random, cpu_seconds: float) -> Job:
    return Job(
        (kind, dice.choice(_NEXT_JOBS)),
        is_whole,
        mishap=dice.choice([None, None, "kill", "kill", "full disk"]),
        after_cpu_seconds=dice.uniform(0, _CPU_SHARES[kind] * cpu_seconds),
        largest_file=dice.choice([0, dice.randrange(8192)]),
    )


def _spoil_replies(site: Site, dice: Random) -> list[tuple[str, Any]]:
    waiting = {"Retry-After": "0.1"} if site.workspace.switches.retry_after else {}
    kinds = {
        "replies of 429": Reply(429, _QUOTING, waiting),
        "replies of 5xx": Reply(dice.choice([500, 502, 503, 504]), _QUOTING),
        "connections reset": Reset(),
        "bodies truncated": Truncate(),
    }
    add, injections = site.sandbox.faults.add, []
    for name, fault in kinds.items():
        anywhere = add(fault, after=dice.randrange(_REQUESTS), times=dice.randint(1, 2))
        injections += [
            (name, anywhere),
            (name, add(fault, is_write, after=dice.randrange(_WRITES))),
        ]
    lost = add(LostReply(), is_write, times=3, probability=0.3, seed=dice.getrandbits(32))
    return [*injections, ("replies lost after a write", lost)]


def _fail_one_route(site: Site, dice: Random) -> list[tuple[str, Any]]:
    """Stops every job at the same step, so that none can make up for what another loses there."""
    fault, after = dice.choice([Reply(503, _QUOTING), LostReply()]), dice.choice([0, 0, 1, 2])
    outage = site.sandbox.faults.add(fault, dice.choice(_ROUTES), after=after, times=None)
    return [("requests that met the outage of a route", outage)]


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
