"""The staging tables, which are all that a source has to supply."""

from goldgate.tables.catalog import catalog, inputs_of
from support.story import Story

STAGING = [table for name, table in catalog().items() if name.startswith("stg_")]


def test_each_has_the_columns_that_it_declares_and_names_its_source(stage):
    story = Story()
    story.reviewed()
    tables = stage(story).ingest().project.tables

    for table in STAGING:
        declared = tables.query(table.empty_sql).description
        assert tables.query(f"from {table.name}").description == declared, table.name
    for name in ("stg_runs", "stg_answers", "stg_assignments", "stg_people"):
        assert tables.value(f"select list(distinct source) from {name}") == ["langsmith"]


def test_every_kind_of_author_is_told_apart(stage):
    story = Story()
    run = story.run()
    story.feedback(run, "named", 1, by="ann")
    story.feedback(run, "anonymous", 1)
    story.feedback(run, "scripted", 1, by="ann", source="api")
    story.feedback(run, "online", 1, source="auto_eval")
    story.feedback(run, "offline", 1, source="model")
    story.feedback(run, "goldgate.exported", 1, by="ann")
    story.feedback(run, "novel", 1, source="telepathy")
    story.feedback(run, "tone.final", 1, source="api")
    tables = stage(story).ingest().project.tables

    assert dict(tables.query("select key, author_kind from stg_feedback").fetchall()) == {
        "named": "reviewer",
        "anonymous": "user",
        "scripted": "user",
        "tone.final": "user",
        "online": "judge",
        "offline": "judge",
        "goldgate.exported": "pipeline",
        "novel": "unknown",
    }
    assert tables.query(
        "select key, is_final, person from stg_answers order by key"
    ).fetchall() == [
        ("named", False, "ann@example.com"),
        ("tone", True, None),
    ]


def test_the_review_rules_open_none_of_the_judge_s_files(stage):
    story = Story()
    run = story.reviewed()
    story.feedback(run, "correctness", 1, source="model")
    project = stage(story).ingest().project
    project.tables.discard_builds()
    project.tables.ensure("raw_feedback")
    [judges] = (project.lake.root / "raw_feedback").glob("is_by_person=false/*.parquet")
    judges.write_bytes(b"")

    assert "stg_feedback" in inputs_of(catalog()["stg_answers"])
    assert project.tables.value("select state from review_outcomes") == "agreed"
