"""Lakes of simulated data that earlier releases wrote. Mend the code, never a stored lake."""

import json
from zipfile import ZipFile

import pytest
from benchmarks.faults.stored_lake import FOLDER, rows_of

from goldgate.lake.delta import FORMAT_VERSION
from goldgate.policy import load_policy
from goldgate.project import Project

# Internal tables that a stored lake holds, as today's give them.
RENAMED = {
    "queue_items": """(
        select
            items.* replace (if(items.status = 'completed', 'archived', items.status) as status),
            if(is_thread, 'THREAD', 'RUN') as item_type,
            rule_id as source_rule_id,
            stored.source_type
        from stg_assignments as items
        join latest(raw_queue_items) as stored on stored.id = item_id
    )"""
}


def test_every_format_has_a_stored_lake():
    assert all(
        (FOLDER / f"format-{version}.zip").exists() for version in range(1, FORMAT_VERSION + 1)
    )


@pytest.mark.parametrize("archive", sorted(FOLDER.glob("*.zip")), ids=lambda path: path.stem)
def test_an_earlier_lake_gives_the_same_tables_and_takes_new_rows(archive, tmp_path):
    with ZipFile(archive) as stored:
        stored.extractall(tmp_path)
    with Project(load_policy(tmp_path / "goldgate.yaml")) as project:
        for name, rows in json.loads((tmp_path / "tables.json").read_text()).items():
            columns = ", ".join(f'"{column}"' for column in rows[0])  # A release may add others.
            assert rows_of(project, RENAMED.get(name, name), columns) == rows, name

        for table in (tmp_path / "data" / "lake").glob("raw_*"):
            before = project.tables.arrow(f"from {table.name}")
            project.lake.append(table.name, before[:1])
            assert project.tables.value(f"select count(*) from {table.name}") == len(before) + 1
