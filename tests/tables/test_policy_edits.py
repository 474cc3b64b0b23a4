"""Whichever setting is edited, the tables that are kept equal those built from nothing."""

import re
import shutil
from collections import defaultdict
from contextlib import suppress

import pytest
from pydantic import ValidationError

from goldgate.policy import Policy, load_policy
from goldgate.policy.section import Section
from goldgate.project import Project
from goldgate.redaction import Redactor
from goldgate.tables.catalog import catalog
from goldgate.tables.fingerprints import Fingerprints
from support.story import Story

BUILT = [table.name for table in catalog().values() if table.kind in ("internal", "public")]
# Two say where the lake is, and the third needs a model that is not installed.
LEFT_ALONE = {("langsmith",), ("data_dir",), ("lake_url",), ("redaction", "presidio_model")}
SCHEMA = str(Policy.model_json_schema())
CHOICES = sorted(set(re.findall(r"'(\w+)'", str(re.findall(r"'enum': \[(.*?)\]", SCHEMA)))))
# Tried in turn on each setting, after values near its own, until the policy takes one.
OTHER_VALUES = [
    *(True, False, 0.5, 2, 50, "other", "0 9 * * 2", "2026-01-01", "GB", "https://127.0.0.1/x"),
    *(*CHOICES, *([choice] for choice in CHOICES), "other:other"),
    *(["other"], ["other@example.com"]),
    *({"other": value} for value in ("inputs", 1, ["other"], {}, {"scale": "binary"})),
    [{"name": "other", "max_calls": 1}],
    [{"path": "other.csv"}],
]


def settings_of(section, above=()):
    for name in type(section).model_fields:
        if isinstance(value := getattr(section, name), Section):
            yield from settings_of(value, (*above, name))
        else:
            yield *above, name


def edited(policy, path):
    """With another valid value at that path, or None if there is none."""
    given = section = policy.model_dump(mode="json", exclude_unset=True)
    value = policy.model_dump(mode="json")
    for name in path[:-1]:
        section, value = section.setdefault(name, {}), value[name]
    value = value[path[-1]]
    near = [value // 2, value / 2, value * 2] if type(value) in (int, float) else []
    near += [value[:-1]] if isinstance(value, list) else []
    near += [dict(list(value.items())[:-1])] if isinstance(value, dict) else []
    for other in [*near, *OTHER_VALUES]:
        section[path[-1]] = other
        with suppress(ValidationError):
            found = Policy.model_validate(given).located_in(policy.folder)
            if found.model_dump() != policy.model_dump():
                return found
    return None


def edits_by_effect(policy):
    """Edits that make the same tables stale can be tried together, and hide nothing."""
    with Project(policy) as project:
        lake, tables = project.lake, project.tables
        before = {name: tables.version(name) for name in BUILT}
        groups = defaultdict(list)
        for path in sorted(set(settings_of(policy)) - LEFT_ALONE):
            other = edited(policy, path)
            assert other, f"Add a value that suits {path} to OTHER_VALUES."
            redactor = Redactor(other.redaction, lake.pseudonym_key())
            after = Fingerprints(other, redactor, lake.version)
            groups[frozenset(n for n in BUILT if after.content(n) != before[n])].append(path)
    return groups


def contents(policy):
    with Project(policy) as project:
        rows = project.tables.rows
        return {name: sorted(map(comparable, rows(f"from {name}"))) for name in BUILT}


def comparable(value):
    """The order in which DuckDB's threads add numbers up changes their last digits."""
    if isinstance(value, dict):
        return str({name: comparable(each) for name, each in value.items()})
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def assert_kept_equals_fresh(policy, groups):
    builds, first = policy.data_dir / "lake" / "tables", policy.data_dir / "first builds"
    contents(policy)
    builds.rename(first)
    for paths in groups:
        other = policy
        for path in paths:
            other = edited(other, path) or other
        shutil.copytree(first, builds)
        kept = contents(other)
        shutil.rmtree(builds)
        fresh = contents(other)
        shutil.rmtree(builds)
        assert [name for name in BUILT if kept[name] != fresh[name]] == [], paths


def test_settings_that_cost_nothing_change_nothing_and_reused_rows_stay_right(stage):
    story = Story()
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(6):
        queue = ("Review", "Sample")[number % 2]
        run = story.reviewed(
            queue=queue, bob=int(number > 1), inputs={"to": f"{number}@example.com"}
        )
        story.feedback(run, "correctness", 1, source="auto_eval", comment="Fine.")
    policy = stage(story).ingest().project.policy
    free = edits_by_effect(policy)[frozenset()]
    assert ("judge", "schedule") in free
    assert_kept_equals_fresh(policy, [free, [("queues",)]])


@pytest.mark.slow
def test_every_setting_on_the_demo(demo, tmp_path):
    shutil.copytree(demo.folder, tmp_path, dirs_exist_ok=True, symlinks=True)
    policy = load_policy(tmp_path / "goldgate.yaml")
    assert_kept_equals_fresh(policy, edits_by_effect(policy).values())
