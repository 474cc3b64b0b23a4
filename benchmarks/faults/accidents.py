"""What befalls a lake or a workspace between jobs, and the checks that Goldgate notices."""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from benchmarks.faults import world
from benchmarks.faults.jobs import Job
from benchmarks.faults.site import Broken, Site, is_write, require_same

ACCIDENTS = ("restored lakes", "lost lakes", "second deployments", "renames", "altered files")


def strike(
    accident: str, site: Site, backup: Path, dice: Random, among_faults: Callable[[Job], None]
) -> None:
    """Afterwards a settled site must hold what it did, less the run that is forgotten."""
    lake, scheduled = site.folder / "data" / "lake", Job(("scheduled",), site.is_whole)
    expected = site.golden()
    for rows in expected.values():
        for row in [row for row in rows if world.FORGOTTEN in row]:
            del rows[row]
    among_faults(Job(("forget",), site.is_whole))
    site.run(Job(("forget",), site.is_whole))
    if dice.random() < 0.5:
        site.workspace.expire(datetime.now(UTC))

    if accident == "renames":
        datasets = (each.settings for each in site.workspace.datasets.values())
        for each in (*site.workspace.projects.values(), *site.workspace.queues.values(), *datasets):
            each["name"] += ", renamed"
        among_faults(scheduled)
    elif accident == "second deployments":
        site.use_policy("laptop")
        _require_refusal(site, scheduled, "another deployment")
        site.use_policy()
    else:
        if accident == "altered files":
            _flip_bits(lake / "raw_payloads", dice)
            shutil.rmtree(lake / "tables")
            _require_refusal(site, scheduled, "The lake is damaged")
        shutil.rmtree(lake)
        if accident != "lost lakes":
            shutil.copytree(backup, lake)
        _require_refusal(site, scheduled, "`goldgate recover`")
        among_faults(Job(("recover",), site.is_whole))
        site.run(Job(("recover",), site.is_whole))
    site.run(Job(("scheduled", "scheduled"), site.is_whole))
    require_same(expected, site.golden())


def _require_refusal(site: Site, job: Job, cause: str) -> None:
    site.sandbox.requests.clear()
    ending = site.start(job).wait()
    if not (ending and cause in (ending.refusal or "")) or any(
        map(is_write, site.sandbox.requests)
    ):
        raise Broken(f"A job was not stopped, before any write, with {cause!r}: {ending}")


def _flip_bits(table: Path, dice: Random) -> None:
    """One in each file, as some of them may no longer be part of the table."""
    for file in sorted(table.glob("*.parquet")):
        data = bytearray(file.read_bytes())
        data[dice.randrange(len(data))] ^= 1 << dice.randrange(8)
        file.write_bytes(data)
