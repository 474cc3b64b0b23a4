from datetime import timedelta

import pytest

from goldgate.api.prompts import Prompts
from goldgate.errors import GoldgateError
from goldgate.ingest.prompts import read_versions
from goldgate.judge.sets import choose_sets_if_none
from goldgate.sandbox import Before, LostReply, Reply
from support.story import Story, days_ago


def test_scores_take_the_commit_that_was_live_and_baselines_restart(stage):
    story = Story(days=22, calibration={"drift": {"baseline_days": 7, "baseline_runs": 30}})
    story.queue("Sample", role="calibration", reviewers=2)
    for age in (21, *[20] * 30, 10, 8, 4):
        run = story.reviewed(queue="Sample", age=age)
        story.feedback(run, "correctness", 1, source="auto_eval")
    before = {age: (days_ago(age) - timedelta(hours=1)).isoformat() for age in (20, 15, 10, 8, 4)}
    commits = [
        {"commit_hash": "a" * 64, "created_at": before[20], "tags": ["production"]},
        {"commit_hash": "c" * 64, "created_at": before[15], "tags": ["candidate"]},
        {"commit_hash": "b" * 64, "created_at": before[8], "tags": ["production"]},
    ]
    story.scenario.prompts.append({"name": "app-judge", "commits": commits})
    staged = stage(story).ingest()
    hub = staged.workspace.prompts["app-judge"]
    hub.tag("production", hub.commits[0], before[10])  # set again, to the same commit
    hub.tag("production", hub.commits[0], before[4])  # a rollback
    read_versions(staged.project)

    days = staged.rows("select judge_version[1] as version, status from judge_drift order by day")
    assert "".join(day["version"] for day in days) == "uaaba"
    assert [day["status"] for day in days] == [
        "baseline",
        "baseline",
        "watched",
        "baseline",
        "baseline",
    ]


def test_commits_and_tags_are_safe_to_repeat(stage):
    staged = stage(Story())
    prompts = Prompts(staged.project.api)
    for write in ("POST /api/v1/repos$", "POST /api/v1/commits", "POST .*/tags"):
        staged.sandbox.faults.add(LostReply(), write)
    assert (prompts.pull("p"), prompts.commits("p"), prompts.tags("p")) == (None, [], {})
    first, second = (prompts.commit("p", {"version": n}, "") for n in (1, 2))
    assert prompts.commit("p", {"version": 2}, "") == second
    for commit, version in ((first, 1), (second, 2), (second, 2)):
        prompts.move_tag("p", "production", commit)
        assert prompts.pull("p", "production") == {"version": version}
    assert [commit.hash for commit in prompts.commits("p")] == [second, first]

    def rival(_):
        staged.workspace.prompts["p"].commit({"manifest": {"version": "theirs"}})

    staged.sandbox.faults.add(Before(rival), "POST /api/v1/commits")
    with pytest.raises(GoldgateError, match="Someone else has just committed"):
        prompts.commit("p", {"version": 3}, "")


def test_a_key_that_may_not_read_prompts_still_gets_sets(stage):
    story = Story(judge={"prompt": "grader"})
    run = story.reviewed()
    staged = stage(story).ingest()
    staged.sandbox.faults.add(Reply(403), "GET /api/v1/(repos|commits)", times=None)
    assert read_versions(staged.project).stored == 0
    choose_sets_if_none(staged.project)
    assert staged.column("select run_id from judge_sets") == [run["id"]]


def test_with_no_judge_no_sets_are_chosen(stage):
    story = Story()
    story.reviewed()
    staged = stage(story).ingest()
    choose_sets_if_none(staged.project)
    assert staged.rows("from raw_judge_sets") == []
