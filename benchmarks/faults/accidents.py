"""What befalls a lake or a workspace between jobs, and the checks that Goldgate notices."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.faults import world
from benchmarks.faults.jobs import Job, Kind
from benchmarks.faults.site import Broken, Site, is_write, require_same


@dataclass(frozen=True)
class Scene:
    site: Site
    backup: Path
    """The lake at the end of the first day."""
    dice: Random
    among_faults: Callable[[Job], bool]
    """Runs the job, and says whether it finished."""

    @property
    def lake(self) -> Path:
        return self.site.folder / "data" / "lake"

    def job(self, *kinds: Kind) -> Job:
        return Job(kinds, self.site.is_whole)

    def insist(self, kind: Kind) -> None:
        """As an operator would: once among faults, and again if that did not finish."""
        if not self.among_faults(self.job(kind)):
            self.site.run(self.job(kind))

    def require_refusal(self, cause: str, kind: Kind = "scheduled") -> None:
        requests = self.site.sandbox.requests
        requests.clear()
        ending = self.site.start(self.job(kind)).wait()
        if not (ending and cause in (ending.refusal or "")) or any(map(is_write, requests)):
            raise Broken(f"A job was not stopped, before any write, with {cause!r}: {ending}")


def strike(accident: str, scene: Scene) -> None:
    """Afterwards a settled site must hold what it did, less the run that is forgotten."""
    site, expected = scene.site, scene.site.golden()
    for rows in expected.values():
        for row in [row for row in rows if world.FORGOTTEN in row]:
            del rows[row]
    _forget(scene)
    if scene.dice.random() < 0.5:
        site.workspace.expire(datetime.now(UTC))
    ACCIDENTS[accident](scene)
    site.run(scene.job("scheduled", "scheduled"))
    require_same(expected, site.golden())
    if site.shows(world.FORGOTTEN_REPLY):
        raise Broken("A version of a dataset, or an export, still has the forgotten run.")


def _forget(scene: Scene) -> None:
    if scene.dice.random() < 0.8:
        scene.insist("forget")
        return
    switches = scene.site.sandbox.switches
    accepted, switches.api_key = switches.api_key, "another key"
    scene.require_refusal("LANGSMITH_API_KEY", "forget")
    switches.api_key = accepted
    scene.insist("scheduled")  # The erasure has stayed due.


def _lose_lake(scene: Scene, *, has_backup: bool = False) -> None:
    shutil.rmtree(scene.lake)
    if has_backup:
        shutil.copytree(scene.backup, scene.lake)
    scene.require_refusal("`goldgate recover`", scene.dice.choice(["scheduled", "forget"]))
    scene.insist("recover")


def _alter_files(scene: Scene) -> None:
    """A bit in each file, as some of them may no longer be part of the table."""
    for file in sorted((scene.lake / "raw_payloads").glob("*.parquet")):
        data = bytearray(file.read_bytes())
        data[scene.dice.randrange(len(data))] ^= 1 << scene.dice.randrange(8)
        file.write_bytes(data)
    shutil.rmtree(scene.lake / "tables")
    scene.require_refusal("The lake is damaged")
    _lose_lake(scene, has_backup=True)


def _deploy_again(scene: Scene) -> None:
    scene.site.use_policy(data_dir="laptop")
    scene.require_refusal("another deployment")
    scene.site.use_policy()


def _rename_everything(scene: Scene) -> None:
    workspace = scene.site.workspace
    datasets = (each.settings for each in workspace.datasets.values())
    for each in (*workspace.projects.values(), *workspace.queues.values(), *datasets):
        each["name"] += ", renamed"
    if scene.dice.random() < 0.5:
        _lose_lake(scene)
    else:
        scene.among_faults(scene.job("scheduled"))


def _change_key(scene: Scene) -> None:
    site = scene.site
    own, site.pseudonym_key = site.pseudonym_key, scene.dice.choice([" ", "another key"])
    scene.require_refusal(
        "The pseudonym key", scene.dice.choice(["scheduled", "sensor", "recover"])
    )
    site.pseudonym_key = own


def _drop_a_queue(scene: Scene) -> None:
    site, before = scene.site, scene.site.golden()
    site.use_policy(queues=world.first_day().policy["queues"][1:])
    scene.insist("scheduled")
    require_same(before, site.golden())
    site.use_policy()


ACCIDENTS: dict[str, Callable[[Scene], None]] = {
    "restored lakes": partial(_lose_lake, has_backup=True),
    "lost lakes": _lose_lake,
    "second deployments": _deploy_again,
    "renames": _rename_everything,
    "altered files": _alter_files,
    "changed keys": _change_key,
    "mistaken policies": _drop_a_queue,
}
