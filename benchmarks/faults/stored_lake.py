"""Stores a lake for later releases to open: `python -m benchmarks.faults.stored_lake`.

Run it once for each new format. A stored lake is never made again.
"""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.faults import world
from benchmarks.faults.jobs import Job
from benchmarks.faults.site import Site

from goldgate.lake.delta import FORMAT_VERSION
from goldgate.policy import load_policy
from goldgate.project import Project

FOLDER = Path(__file__).parents[2] / "tests" / "faults" / "lakes"
_TABLES = ("runs", "feedback", "stg_assignments", "verdicts", "review_states", "examples")


def rows_of(project: Project, table: str, columns: str = "*") -> list[dict[str, Any]]:
    return project.tables.rows(
        f"select columns(*)::text from (select {columns} from {table}) order by all"
    )


def main() -> None:
    with Site(world.first_day().scenario, world.switches(0), is_whole=True) as site:
        for day in (world.open_first_day, world.live_second_day):
            day(site.workspace)
            site.run(Job(("scheduled",), is_whole=True))
        policy, lake = site.folder / "goldgate.yaml", site.folder / "data" / "lake"
        with Project(load_policy(policy)) as project:
            tables = {name: rows_of(project, name) for name in _TABLES}
        FOLDER.mkdir(exist_ok=True)
        with ZipFile(FOLDER / f"format-{FORMAT_VERSION}.zip", "x", ZIP_DEFLATED) as stored:
            stored.writestr("tables.json", json.dumps(tables))
            for path in (policy, lake / "format_version", *sorted(lake.glob("raw_*/**/*.*"))):
                stored.write(path, path.relative_to(site.folder))


if __name__ == "__main__":
    main()
