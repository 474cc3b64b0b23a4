"""Sensors and schedules under a real Dagster daemon, with no command typed.

Run with `-s` to see the delays.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import pytest

from goldgate.automation.decisions import JOB_NAME
from goldgate.orchestration.instance import dagster_home
from goldgate.sandbox import Reply
from goldgate.sandbox.demo import simulate
from support.golden import approved, writing_story
from support.webhook import serve_webhook

LIMIT_SECONDS = 120


def seconds_until(condition, limit):
    started = time.monotonic()
    while not condition():
        assert time.monotonic() - started < limit
        time.sleep(1)
    return time.monotonic() - started


@contextmanager
def daemon(staged):
    """Yields the Dagster instance that it serves."""
    home = dagster_home(staged.project.policy)
    log = staged.enter_context((staged.folder / "daemon.log").open("w"))
    process = subprocess.Popen(
        [Path(sys.executable).with_name("dagster-daemon"), "run", "-m", "goldgate.definitions"],
        env=os.environ | staged.environment | {"DAGSTER_HOME": str(home)},
        cwd=home,
        stdout=log,
        stderr=log,
    )
    try:
        with dg.DagsterInstance.from_config(str(home)) as instance:
            yield instance
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)


@pytest.mark.slow
def test_a_final_is_published_and_its_removal_too(stage):
    demo = simulate()
    staged = stage(demo.scenario, demo.policy)
    staged.goldgate("run")
    workspace, run_id = staged.workspace, demo.truths.cases["open_dispute"].run_id
    [dataset] = [d for d in workspace.datasets.values() if d.settings["name"] == "support-golden"]

    def is_published():
        with workspace.lock:
            tagged = dataset.examples(dataset.version("latest-approved"))
        return any(example["source_run_id"] == run_id for example in tagged)

    with daemon(staged) as instance:
        succeeded = dg.RunsFilter(job_name=JOB_NAME, statuses=[dg.DagsterRunStatus.SUCCESS])
        seconds_until(lambda: instance.get_runs_count(succeeded), 300)  # The first look.
        assert not is_published()

        row = {"run_id": run_id, "key": "correctness.final", "score": 1}
        final = workspace.add_feedback(row, by=staged.project.policy.leads[0])
        print(f"\nset: {seconds_until(is_published, LIMIT_SECONDS):.0f} s")
        stored = "select 1 from examples where source_run_id = ?"
        waited = seconds_until(lambda: staged.warehouse(stored, run_id), 2 * LIMIT_SECONDS)
        print(f"in the warehouse: {waited:.0f} s later")
        workspace.delete_feedback(final["id"])
        print(f"cleared: {seconds_until(lambda: not is_published(), LIMIT_SECONDS):.0f} s")
        seconds_until(lambda: instance.get_runs_count(succeeded) == 3, 60)


@pytest.mark.slow
def test_the_schedule_fires_and_a_failure_is_reported_until_it_is_over(stage):
    with serve_webhook() as webhook:
        story = writing_story(daily_schedule="* * * * *", alerts={"to": [webhook.url]})
        run = story.reviewed()
        staged = stage(story)
        staged.sandbox.faults.add(Reply(400), on="GET .*/rules$", times=1)

        with daemon(staged) as instance:
            seconds_until(lambda: len(webhook.titles) == 2, 400)
            scheduled = dg.RunsFilter(tags={"dagster/schedule_name": "goldgate_daily_schedule"})
            failed, succeeded, *_ = instance.get_runs(scheduled, ascending=True)

    assert (failed.is_failure, succeeded.is_success) == (True, True)
    assert webhook.titles == [
        "Goldgate, app: failed run (goldgate_daily)",
        "Goldgate, app: failed run cleared (goldgate_daily)",
    ]
    assert failed.run_id in webhook.messages[0]["message"]
    assert list(approved(staged)) == [run["id"]]
