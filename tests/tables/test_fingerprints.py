"""A table is built again when what it reads has changed, and only then."""

import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from goldgate.redaction import Redactor
from goldgate.tables import fingerprints
from goldgate.tables.catalog import Table, catalog
from goldgate.tables.code import module_digest, with_imports
from goldgate.tables.confinement import UndeclaredError
from goldgate.traces.faults import contained
from support.story import Story


def versions(staged):
    return {name: staged.project.tables.version(name) for name in catalog()}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


def test_an_edit_costs_the_tables_that_it_touches(stage):
    story = Story()
    staged = stage(story)
    before = versions(staged)

    def after(**edit):
        staged.use_policy(story.policy | edit)
        return changed(before, versions(staged))

    assert after(judge={"schedule": "0 9 * * 2"}, memory_gb=1) == set()
    advice = {"attention", "judge_findings", "review_findings", "upkeep_findings"}
    assert after(write=True) == advice
    assert after(staffing={"headroom": 0.4}) <= {"staffing", "attention"}
    assert "staffing" in after(staffing={"headroom": 0.4})
    assert after(dataset={"holdout_share": 0.5}) & {"examples", "cases", "runs"} == {"examples"}


def test_a_new_day_costs_the_tables_that_use_the_date(stage, monkeypatch):
    staged = stage(Story())
    before, tomorrow = versions(staged), datetime.now(UTC) + timedelta(days=1)
    monkeypatch.setattr(fingerprints, "datetime", SimpleNamespace(now=lambda _: tomorrow))
    stale = changed(before, versions(staged))
    assert stale >= {"queue_backlog", "judge_drift", "judge_agreement"}
    assert not stale & {"runs", "cases", "examples"}


@pytest.mark.slow
def test_traces_are_redacted_again_only_when_redaction_changes(stage, monkeypatch):
    story = Story()
    story.reviewed(inputs={"question": "Is ZX-123 for grace@example.com here?"})
    staged, redact, traces = stage(story).ingest(), Redactor.redact_trace, []

    def counting(redactor, document):
        traces.extend([document] if "ZX-123" in str(document) else [])
        return redact(redactor, document)

    def example(**edit):
        traces.clear()
        staged.use_policy(story.policy | edit)
        return str(staged.column("select inputs from examples"))

    monkeypatch.setattr(Redactor, "redact_trace", counting)
    first = example()
    assert traces
    assert (
        example(leads=["other@example.com"], rubric={"correctness": {"scale": "binary"}}) == first
    )
    assert not traces
    assert "ZX-123" not in example(redaction={"patterns": {"order": "ZX-[0-9]+"}})
    monkeypatch.setenv("GOLDGATE_PSEUDONYM_KEY", "another key")
    assert example() != first


@pytest.mark.slow
def test_an_edit_to_what_a_python_invariant_imports_takes_effect_at_once(stage, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    story = Story(trajectories={"invariants": [{"name": "ours", "python": "edited_rule:check"}]})
    story.reviewed()
    staged = stage(story)
    rule = "from edited_limit import IS_FINE\ndef check(path): return IS_FINE"
    (staged.folder / "edited_rule.py").write_text(rule)
    for is_fine, reason in ((True, None), (False, "unsafe_trajectory")):
        (staged.folder / "edited_limit.py").write_text(f"IS_FINE = {is_fine}")
        for module in ("edited_rule", "edited_limit"):
            sys.modules.pop(module, None)
        staged.reopen()
        assert staged.ingest().column("select hold_reason from review_states") == [reason]


def test_imports_are_followed_wherever_they_stand(tmp_path):
    sources = {
        "start.py": "import os, a.b\ndef later():\n    from c import name",
        "a/__init__.py": "",
        "a/b.py": "try:\n    from . import d\nexcept ImportError:\n    import start",
        "a/d.py": "not Python at all",
        "c.py": "# import unused",
        "unused.py": "",
    }
    (tmp_path / "a").mkdir()
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    found = with_imports([tmp_path / "start.py"], [tmp_path])
    assert sorted(found) == sorted(tmp_path / name for name in sources.keys() - {"unused.py"})


def test_once_installed_no_library_beside_goldgate_is_read(tmp_path, monkeypatch):
    (tmp_path / "goldgate").mkdir()
    (tmp_path / "goldgate/table.py").write_text("import library, goldgate.helper")
    monkeypatch.setattr("goldgate.__path__", [str(tmp_path / "goldgate")])

    def digest(library, helper):
        (tmp_path / "library.py").write_text(library)
        (tmp_path / "goldgate/helper.py").write_text(helper)
        return module_digest.__wrapped__("goldgate.table")

    assert digest("a = 1", "b = 1") == digest("a = 2", "b = 1") != digest("a = 2", "b = 2")


@pytest.mark.parametrize(
    ("read", "complaint"),
    [
        (lambda tables: tables.policy.judge.keys, None),
        (lambda tables: tables.rows("select setting('judge.keys') from rubric"), None),
        (lambda tables: tables.policy.judge.schedule, "to its `settings`"),
        (lambda tables: tables.policy.judge.prompt_name("app"), "to its `settings`"),
        (lambda tables: tables.policy.leads, "to its `settings`"),
        (lambda tables: tables.redactor, "to its `settings`"),
        (lambda tables: tables.rows("select setting('judge')"), "to its `settings`"),
        (lambda tables: tables.rows("select redact('a')"), "to its `settings`"),
        (lambda tables: list(tables.stream("from runs")), "to its `uses`"),
        (lambda tables: tables.ensure("runs"), "to its `uses`"),
        (lambda tables: tables.arrow("select current_date"), "reads the date"),
    ],
)
def test_a_compute_can_read_only_what_it_declares(stage, monkeypatch, read, complaint):
    def compute(rows, tables):
        with contained():  # It must not pass for a fault in one run's content.
            read(tables)
        return rows.to_pylist()

    monkeypatch.setattr("goldgate.errors.probe", compute, raising=False)
    header = {"name": "probe", "subject": "tests", "kind": "internal", "about": "", "key": ["n"]}
    table = Table(
        **header,
        columns={"n": ["integer", ""]},
        sql="select 1 as n",
        compute="goldgate.errors:probe",
        uses=["rubric"],
        settings=["judge.keys"],
    )
    monkeypatch.setitem(catalog(), "probe", table)
    staged = stage(Story())
    if complaint:
        with pytest.raises(UndeclaredError, match=complaint):
            staged.rows("from probe")
    else:
        assert staged.rows("from probe") == [{"n": 1}]
