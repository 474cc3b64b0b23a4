"""What a query reads is found however it is written."""

import duckdb
import pytest

from goldgate.policy import Policy
from goldgate.project import Project
from goldgate.tables.catalog import catalog, tables_named_in
from goldgate.tables.references import WHOLE_POLICY, references


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    policy = Policy(
        project="app", start_date="2026-01-01", data_dir=tmp_path_factory.mktemp("data")
    )
    with Project(policy) as project:
        yield project.tables.database


QUERIES = {
    "SELECT 1 FROM Runs JOIN PACES ON true": "paces runs",
    'select 1 from "runs", paces, main.rubric': "paces rubric runs",
    "select 1 from /* paces */ runs -- join rubric": "runs",
    "select '--', 'from paces' from runs": "runs",
    "select 1 from (runs cross join paces)": "paces runs",
    "select (select count(*) from runs) where exists (from paces)": "paces runs",
    "from LIVE(raw_runs), latest('raw_queues')": "raw_queues raw_runs",
    "from live(versions := raw_runs)": "raw_runs",
    "from query_table('runs')": "runs",
    "with runs as (select 1) from runs": "",
    "with Runs as (from runs) from RUNS": "runs",
    "with runs as (select 1) from main.runs": "runs",
    "with a as (from runs), runs as (from paces) from a, runs": "paces runs",
    "from (with runs as (select 1) from runs) as a, runs": "runs",
    "with raw_runs as (from raw_queues) from live(raw_runs)": "raw_queues",
    "with recursive runs(n) as (select 1 union select n from runs) from runs": "",
    "with runs as (select 1) (from runs) union all (select 1 from paces)": "paces",
    "select 1 is distinct from paces from (select 1 as paces)": "",
    "from (select [1] as rubric), unnest(rubric)": "",
    "describe runs": "runs",
    "EXPLAIN select 'é' from RUNS, \"paces\" -- rubric": "paces runs",
    "create or replace table copied as from live(raw_runs)": "raw_runs",
}


@pytest.mark.parametrize("sql", QUERIES)
def test_the_tables_found_are_those_that_duckdb_needs(sql, database):
    def runs_with(names):
        for name in ("runs", "paces", "rubric", "raw_runs", "raw_queues"):
            row = "select 1 as id, now() as observed_at, false as is_deleted"
            made = f"create or replace view {name} as {row}"
            database.execute(made if name in names else f"drop view if exists {name}")
        try:
            return bool(database.execute(sql))
        except (duckdb.CatalogException, duckdb.BinderException):
            return False

    found = tables_named_in(sql)
    assert " ".join(found) == QUERIES[sql]
    assert runs_with(found)
    assert not any(runs_with(set(found) - {name}) for name in found)


@pytest.mark.parametrize(
    ("sql", "settings", "uses_date"),
    [
        ("select 'now()', today from x -- setting('leads')", set(), False),
        ("select SETTING('project'), setting_list('judge.keys')", {"project", "judge.keys"}, False),
        ("select draw('a', 'b'), CURRENT_DATE", set(), True),
        ("select redact('a'), now()", {"redaction"}, True),
        ("select setting('judge.' || name), current_timestamp", {WHOLE_POLICY}, True),
        ("select getvariable('policy')", {WHOLE_POLICY}, False),
    ],
)
def test_settings_and_the_date_are_found_through_macros(sql, settings, uses_date):
    found = references(sql)
    assert (found.settings, found.uses_date) == (settings, uses_date)


def test_every_declared_query_is_one_that_duckdb_can_give_a_tree_for(database):
    for table in catalog().values():
        for sql in filter(None, [table.sql, *(check.failing for check in table.checks.values())]):
            tree = database.execute("select json_serialize_sql(?) ->> 'error_message'", [sql])
            assert tree.fetchone() == (None,), table.name
