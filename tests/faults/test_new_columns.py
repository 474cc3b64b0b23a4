"""A lake table's new column needs nothing but its declaration."""

import pytest

from goldgate.lake.loading import store, tombstone
from goldgate.tables.catalog import Column, catalog
from support.story import Story

NEW = {"text": "x", "boolean": True, "json": {"a": [1]}, "text[]": ["x", "y"], "double": 0.5}


@pytest.mark.parametrize("name", ["raw_runs", "raw_feedback"])  # The second is partitioned.
def test_old_and_new_files_are_one_table(stage, place, monkeypatch, name):
    staged, at = stage(Story()), "2026-11-01T12:00:00Z"
    values = {f"new_{number}": value for number, value in enumerate(NEW.values())}
    nulls = dict.fromkeys(values)

    def record(id_, **more):
        return {"id": id_, "start_time": at, "created_at": at, "key": "correct", **more}

    with place(staged) as before:
        for id_ in "abcdefgh":
            store(before.tables, name, [record(id_)])

    added = {column: Column(type_, "New.") for column, type_ in zip(values, NEW, strict=True)}
    grown = catalog()[name].model_copy(update={"columns": added | catalog()[name].columns})
    monkeypatch.setitem(catalog(), name, grown)
    with place(staged) as project:
        tables, lake = project.tables, project.lake

        def stored():
            rows = tables.rows(f"select id, {', '.join(values)} from live({name})")
            return {row.pop("id"): row for row in rows}

        assert stored() == dict.fromkeys("abcdefgh", nulls)
        assert store(tables, name, [record("a")]).stored == 0
        tombstone(tables, name, ["b"])
        assert store(tables, name, [record("c", **values), record("i", **values)]).stored == 2
        lake.erase(name, ["d"])
        expected = dict.fromkeys("aefgh", nulls) | dict.fromkeys("ci", values)
        assert stored() == expected
        assert tables.value(f"select count(*) from {name} where new_1") == 2
        assert tables.value(f"select count(*) from {name} where new_1 is null") == 8
        assert lake.compact(name) == 9
        lake.erase(name, ["i"])
        lake.vacuum(name, at_once=True)
        del expected["i"]
        assert stored() == expected
