"""What Dagster shows of each table, and what a failed check says."""

import re
import shlex

import dagster as dg
import duckdb
import pytest

from goldgate.graph import asset_key
from goldgate.orchestration.figures import PREVIEW_ROWS
from goldgate.tables.catalog import catalog, tables_named_in
from goldgate.tables.checks import blame
from goldgate.tables.warehouse import public_tables

# What users, reviewers and models wrote, and what names a user's conversation.
CONTENT = re.compile(
    r"\b(inputs|(rejected_)?outputs|trajectory|retrieved|notes?|(judge_)?comment|correction"
    r"|guideline|fault|unsafe_reason|thread_id|segments|tags|author|approver|reviewers)\b"
)


@pytest.fixture(scope="module")
def empty_warehouse():
    with duckdb.connect() as database:
        for table in public_tables():
            database.execute(f"create view {table.name} as {table.empty_sql}")
        yield database


def test_every_public_table_chooses_a_preview_without_content(empty_warehouse):
    assert [table.name for table in public_tables() if not table.preview] == []
    for table in public_tables():
        shown = empty_warehouse.sql(f"with this as (from {table.name}) {table.preview}")
        assert "JSON" not in map(str, shown.types), table.name
        assert not CONTENT.search(table.preview), table.name
        assert not tables_named_in(table.preview), table.name
        assert "verdict" in shown.columns or "verdict" not in table.columns, table.name


def test_every_query_that_a_check_advises_fits_the_warehouse(empty_warehouse):
    advice = (check.advice for table in catalog().values() for check in table.checks.values())
    commands = re.findall(r"`(goldgate sql .*?)`", "\n".join(advice))
    assert commands
    for command in commands:
        assert empty_warehouse.sql(shlex.split(command)[2]).fetchall() == []


def test_a_failure_names_the_first_culprits_and_quotes_one_for_the_shell():
    said = blame(["Bob's $(queue)", *"bcdef"], "Run `drain {culprit}`.", 1205)

    assert said.startswith("Fails for Bob's $(queue), b, c, d, e and 1,200 more. Run")
    assert shlex.split(said.split("`")[1]) == ["drain", "Bob's $(queue)"]


def test_previews_are_current_rounded_and_marked_when_cut(demo):
    with dg.DagsterInstance.local_temp(str(demo.folder / "data" / "dagster")) as instance:
        events = instance.get_latest_materialization_events(
            [asset_key(name) for name in ("examples", "reviewer_agreement", "queue_health")]
        )
    examples, agreement, health = (
        events[asset_key(name)].asset_materialization.metadata
        for name in ("examples", "reviewer_agreement", "queue_health")
    )

    assert [(examples["dagster/row_count"].value,)] == demo.query("select count(*) from examples")
    assert len(examples["preview"].records) == PREVIEW_ROWS
    assert "preview_is_cut" in examples
    assert "preview_is_cut" not in agreement
    shown = {
        (r.data["key"], r.data["verdict"], r.data["alpha"]) for r in agreement["preview"].records
    }
    exact = demo.query("select key, verdict, alpha from reviewer_agreement")
    assert shown == {(key, verdict, round(alpha, 3)) for key, verdict, alpha in exact}
    assert 0.8 < agreement["alpha correctness"].value < 1
    assert [(health["preview"].records[0].data["day"],)] == demo.query(
        "select max(day)::text from queue_health"
    )
