"""Two machines on one lake. A folder serves as the bucket, and file locks stand in for Redis.

`python -m benchmarks.scale_out` does the same with real servers.
"""

import os
import shutil
import subprocess
import sys

import dagster as dg
import pyarrow.parquet as pq
import pytest
from obstore.store import LocalStore

from goldgate.definitions import build_definitions
from goldgate.errors import GoldgateError, UsageError
from goldgate.lake.delta import Lake
from goldgate.oversight.forgetting import forget
from goldgate.project import Project
from goldgate.tables.session import Tables
from support.story import Story


def machine(staged, bucket, name):
    moved = {"data_dir": staged.folder / name, "lake_url": bucket.as_uri()}
    return Project(staged.project.policy.model_copy(update=moved), staged.project.api.connection)


def files_holding(folder, text):
    return [f for f in folder.rglob("*.parquet") if text in str(pq.read_table(f).to_pydict())]


@pytest.mark.slow
def test_machines_share_builds_and_forget_erases_from_all(stage, bucket, monkeypatch):
    story = Story()
    story.reviewed(), story.reviewed(bob=0)
    secret = story.reviewed(inputs={"question": "SECRET"})
    staged, states = stage(story), "from review_states order by run_id"
    with machine(staged, bucket, "home") as staged.project:
        built_at_home = staged.ingest().rows(states)
        staged.project.lake.storage.require_home()
    assert sorted(row["state"] for row in built_at_home) == ["agreed", "agreed", "disputed"]

    with machine(staged, bucket, "away") as away, monkeypatch.context() as patch:
        patch.delattr(Tables, "_build")
        assert away.tables.value(f"select count(*) from {away.tables.last_built('review_states')}")
        assert away.tables.rows(states) == built_at_home
        with pytest.raises(UsageError, match="Run this there"):
            forget(away, [secret["id"]])

    assert {file.parent.name for file in files_holding(bucket, "SECRET")} >= {
        "raw_payloads",
        "cases",
    }
    with machine(staged, bucket, "home") as home:
        forget(home, [secret["id"]])
    assert files_holding(bucket.parent, "SECRET") == []


def test_a_lake_moves_to_a_bucket_with_its_key_and_format(tmp_path, bucket, stage):
    staged = stage(Story()).ingest()
    lake = staged.project.lake
    with pytest.raises(UsageError, match="still holds a lake"):
        Lake(lake.root, bucket.as_uri())

    shutil.copytree(lake.root, bucket, dirs_exist_ok=True)
    moved = Lake(tmp_path / "other", bucket.as_uri())
    assert moved.pseudonym_key() == lake.pseudonym_key()
    assert moved.version("raw_projects") == lake.version("raw_projects") != ""
    (bucket / "format_version").write_text("99")
    with pytest.raises(GoldgateError, match="has format 99"):
        Lake(tmp_path / "other", bucket.as_uri())


def test_pruning_keeps_each_tables_newest_build(tmp_path, bucket):
    for stored_at, name in enumerate(("a/old-1", "a/new-1", "b/only-1")):
        build = bucket / "tables" / f"{name}.parquet"
        build.parent.mkdir(parents=True, exist_ok=True)
        build.touch()
        os.utime(build, (stored_at, stored_at))
    assert Lake(tmp_path / "own", bucket.as_uri()).storage.builds.prune() == 1
    assert {build.stem for build in bucket.rglob("*.parquet")} == {"new-1", "only-1"}


def test_a_store_that_ignores_conditions_is_refused(tmp_path, bucket, monkeypatch):
    put = LocalStore.put
    monkeypatch.setattr(LocalStore, "put", lambda store, name, data, mode: put(store, name, data))
    with pytest.raises(GoldgateError, match="ignores If-None-Match"):
        Lake(tmp_path / "own", bucket.as_uri())


def test_a_killed_jobs_copies_go_and_a_live_ones_stay(tmp_path):
    live = Lake(tmp_path)
    live.scratch().mkdir()
    killed = (
        "import os, pathlib, sys; from goldgate.lake.scratch import Scratch; "
        "held = Scratch(pathlib.Path(sys.argv[1])); (held.path / 'copy').touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "scratch"])
    assert list(tmp_path.rglob("copy"))
    Lake(tmp_path).close()
    assert not list(tmp_path.rglob("copy"))
    assert live.scratch().exists()


def test_a_broker_moves_asset_jobs_to_celery_and_needs_a_shared_lake(stage, monkeypatch):
    policy = stage(Story()).project.policy
    monkeypatch.setenv("GOLDGATE_BROKER_URL", "redis://:password@127.0.0.1:1/1")
    with pytest.raises(UsageError, match="Set lake_url"):
        build_definitions(policy)

    definitions = build_definitions(policy.model_copy(update={"lake_url": "s3://bucket/lake"}))
    dg.Definitions.validate_loadable(definitions)
    jobs = [job for job in definitions.resolve_all_job_defs() if job.is_asset_job]
    assert {job.executor_def.name for job in jobs} == {"celery"}


def test_under_celery_each_policy_is_the_one_that_was_given(stage, monkeypatch):
    given = stage(Story()).project.policy.model_copy(update={"lake_url": "s3://bucket/lake"})
    policies = {name: given.model_copy(update={"project": name}) for name in ("one", "two")}
    monkeypatch.setenv("GOLDGATE_BROKER_URL", "redis://127.0.0.1:1/1")
    monkeypatch.setenv("GOLDGATE_POLICY", str(stage(Story()).policy_path))

    merged = dg.Definitions.merge(*(build_definitions(p, name=n) for n, p in policies.items()))

    dg.Definitions.validate_loadable(merged)
    with dg.build_resources(merged.resources) as opened:
        assert (opened.goldgate_one.policy, opened.goldgate_two.policy) == (*policies.values(),)


@pytest.mark.parametrize("url", ["bucket/lake", "https://127.0.0.1/bucket", "s3://key:pw@bucket"])
def test_a_lake_url_names_only_a_bucket_and_a_prefix(stage, url):
    with pytest.raises(UsageError, match="s3://bucket/prefix"):
        stage(Story(lake_url=url))
