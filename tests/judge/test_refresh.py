"""The judge from reviews to rollback, against the sandbox and its scripted model."""

import json

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import ChatPromptTemplate

from goldgate.api.datasets import Datasets
from goldgate.api.prompts import Prompts
from goldgate.automation.judge import STEPS
from goldgate.errors import GoldgateError, UsageError
from goldgate.judge.plan import pending
from goldgate.judge.prompt import runs_shown
from goldgate.judge.release import promote, rollback
from goldgate.judge.sets import choose_sets
from goldgate.lake.loading import store
from goldgate.sandbox import model
from goldgate.services.models import REPLY_CACHE
from goldgate.tables.checks import ChecksFailed
from support.openapi import DESCRIPTION, violations
from support.story import Story, days_ago

NAME = "app-judge"
GOOD, BAD = "Your parcel is due on Friday.", "I have no idea, ask {{someone}} else {please}."
SECRET = "grace.hopper@example.com"


def manifest(variable="input"):
    return dumpd(
        ChatPromptTemplate(
            [("system", "Give `correctness` (0 or 1)."), ("human", f"{{{variable}}} {{output}}")]
        )
    )


def reviewed_story(tags=("production",), **policy):
    """80 sampled and 8 flagged runs. A third are wrong, and the live judge passed them all."""
    story = Story(**{"write": True} | policy)
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(88):
        score = int(number % 3 > 0)
        run = story.reviewed(
            queue="Sample" if number < 80 else "Review",
            ann=score,
            bob=score,
            inputs={"question": f"ticket{number}", "email": SECRET},
            outputs={"answer": GOOD if score else BAD},
        )
        story.feedback(run, "correctness", 1, source="auto_eval")
    if tags is not None:
        commit = {"manifest": manifest(), "tags": tags, "created_at": days_ago(4).isoformat()}
        story.scenario.prompts.append({"name": NAME, "commits": [commit]})
    return story


class Court:
    def __init__(self, stage, story, **judge):
        self.story, self.stage = story, stage(story, log_replies=True)
        self.configure(**judge)
        self.stage.ingest()

    def configure(self, **judge):
        scripted = {"name": model.NAME, "base_url": self.stage.sandbox.url + model.BASE_PATH}
        self.stage.use_policy(self.story.policy | {"judge": {"model": scripted} | judge})
        self.project = self.stage.project
        self.prompts = Prompts(self.project.api)

    def refresh(self):
        said = []
        self.stage.steps(*STEPS, say=said.append, options=["choose_again"])
        return "\n".join(said)

    def tag(self, name):
        return next(iter(self.prompts.tags(NAME).get(name, ())), None)

    def split(self, name):
        return set(self.stage.column("select run_id from judge_sets where split = $s", s=name))

    def writes(self):
        requests = self.stage.sandbox.requests
        return [r for r in requests if r.method != "GET" and not r.path.endswith("/query")]


@pytest.mark.slow
def test_from_labels_to_promotion_and_back(stage):
    story = reviewed_story()
    disputed = story.reviewed(ann=1, bob=0)
    settled = story.reviewed(ann=1, bob=0, outputs={"answer": BAD})
    story.feedback(settled, "correctness.final", 0, by="lead", comment=f"Rude to {SECRET}.")
    excluded = story.reviewed(queue="Sample")
    story.feedback(excluded, "exclude.final", 1, by="lead")
    court = Court(stage, story)
    staged, first = court.stage, court.tag("production")
    with pytest.raises(GoldgateError, match="No trial has been run"):
        promote(court.project)

    said = court.refresh()

    assert said.index("model calls") < said.index("Verdict: promote")
    few_shot, held_out = court.split("few-shot"), court.split("held-out")
    assert settled["id"] in few_shot
    assert not {disputed["id"], excluded["id"]} & (few_shot | held_out)
    assert held_out < set(staged.column("select run_id from calibration_sample"))
    candidate = court.prompts.pull(NAME, "candidate")
    assert set(runs_shown(candidate)) == few_shot
    assert "Rude to" in str(candidate)
    assert court.tag("production") == first

    datasets = Datasets(court.project.api.client)
    for split, runs in (("few-shot", few_shot), ("held-out", held_out)):
        published = datasets.split(datasets.find(NAME), split).values()
        lines = (staged.folder / f"data/exports/judge/{split}.jsonl").read_text().splitlines()
        assert (
            {e.source_run_id for e in published} == {json.loads(x)["run_id"] for x in lines} == runs
        )
        assert SECRET not in str([published, lines, candidate, said])

    [trial] = staged.rows("from judge_history")
    assert (trial["production_commit"], trial["candidate_commit"]) == (
        first,
        court.tag("candidate"),
    )
    assert (trial["production_tnr"], trial["candidate_tnr"], trial["candidate_tpr"]) == (0, 1, 1)
    for side in ("production", "candidate"):
        session = court.project.api.client.read_project(project_name=trial[f"{side}_experiment"])
        rows = court.project.api.list_all("/api/v1/feedback", session=str(session.id))
        assert len(rows) == len(held_out)
        assert sum(r["score"] for r in rows) / len(rows) == pytest.approx(
            trial[f"{side}_closeness"]
        )

    writes = court.writes()
    assert "Verdict: promote" in court.refresh()
    assert (court.writes(), pending(court.project)) == (writes, [])

    promote(court.project)
    assert court.tag("production") == trial["candidate_commit"]
    assert "already holds these examples" in court.refresh()
    assert "already in production" in promote(court.project)
    rollback(court.project)
    assert "nothing to undo" in staged.goldgate("judge", "rollback", exit_code=1).output
    assert staged.column("select judge_version from judge_prompt_versions order by live_from") == [
        first,
        trial["candidate_commit"],
        first,
    ]
    assert staged.column("select promoted_at < replaced_at from judge_history") == [True]
    assert trial["candidate_commit"][:8] in staged.goldgate("judge", "history").output

    edited = court.prompts.commit(NAME, manifest("inputs"), "by hand")
    court.prompts.move_tag(NAME, "production", edited)
    with pytest.raises(GoldgateError, match="Production has changed since the trial"):
        promote(court.project)
    court.refresh()
    assert staged.column("select trial_number from judge_history order by tried_at") == [1, 2]
    if DESCRIPTION.exists():
        accepted = [r for r in staged.sandbox.requests if r.status < 300 and "model" not in r.path]
        assert violations(accepted) == []


@pytest.mark.slow
def test_a_first_prompt_comes_from_the_rubric_and_a_rollback_is_respected(stage):
    court = Court(
        stage,
        reviewed_story(tags=None),
        auto_promote=True,
        variables={"output": "outputs", "asked": "inputs.question"},
    )
    assert "Promoted" in court.refresh()
    candidate, first = (commit.hash for commit in court.prompts.commits(NAME))
    assert court.tag("production") == candidate
    assert '\\"asked\\":\\"ticket' in json.dumps(court.prompts.pull(NAME, candidate))
    rollback(court.project)
    assert "has been live before" in court.refresh()
    assert court.tag("production") == first


@pytest.mark.slow
def test_each_obstacle_is_named_and_changes_nothing_live(stage):
    court = Court(stage, reviewed_story(tags=(), write=False), model=None)
    assert "write: false" in (said := court.refresh())
    assert "names no judge.model" in said
    assert {change.action for change in pending(court.project)} == {"create"}
    with pytest.raises(UsageError, match="write: true"):
        promote(court.project)
    assert court.writes() == []
    assert court.stage.column("select live_from from judge_prompt_versions") == [days_ago(4)]

    court.story.policy["write"] = True
    court.configure(held_out_min=100)
    said = court.refresh()
    assert "has no 'production' tag" in said
    assert f"needs {100 - len(court.split('held-out'))} more held-out runs" in said

    [only] = court.prompts.commits(NAME)
    court.prompts.move_tag(NAME, "production", only.hash)
    evaluator = {"name": "Live", "type": "llm", "llm_evaluator": {"prompt_repo_handle": NAME}}
    court.project.api.request("POST", "/api/v1/platform/evaluators", body=evaluator)
    assert "'Live' follows 'latest'" in court.refresh()
    assert court.prompts.commits(NAME) == [only]

    court.prompts.move_tag(NAME, "production", court.prompts.commit(NAME, manifest("q"), ""))
    with pytest.raises(UsageError, match=r"variable 'q'.*judge\.variables"):
        court.refresh()


@pytest.mark.slow
def test_a_losing_candidate_cannot_be_promoted(stage):
    story = reviewed_story()
    for run in story.scenario.runs:  # the examples now have nothing to teach
        run["outputs"] = {"answer": GOOD}
    court = Court(stage, story, auto_promote=True)
    first = court.tag("production")
    assert "Verdict: keep" in court.refresh()
    court.configure(max_rate_drop=0.1)
    court.refresh()
    court.configure()
    court.refresh()
    numbers = "select trial_number from live(raw_judge_trials) order by asked_at"
    assert court.stage.column(numbers) == [2, 1]
    assert "'keep'" in court.stage.goldgate("judge", "promote", exit_code=1).output
    assert court.tag("production") == first


@pytest.mark.slow
@pytest.mark.parametrize("write", [True, False])
def test_forgetting_an_example_clears_the_files_and_warns_of_the_commit(stage, write):
    court = Court(stage, reviewed_story())
    court.refresh()
    data, run_id = court.project.policy.data_dir, min(court.split("few-shot"))
    files = [data / "exports/judge/candidate.json", data / "lake" / REPLY_CACHE]
    assert all(file.exists() for file in files)
    court.story.policy["write"] = write
    court.configure()

    said = court.stage.goldgate("forget", run_id).output

    assert f"Commits of the judge's prompt still show redacted text of {run_id}" in said
    assert not any(file.exists() for file in files)
    assert run_id not in (data / "exports/judge/few-shot.jsonl").read_text()
    court.configure()
    if write:
        with pytest.raises(GoldgateError, match="shows a run that has been forgotten"):
            promote(court.project)
    court.refresh()
    assert run_id not in runs_shown(json.loads(files[0].read_text()))


@pytest.mark.slow
def test_what_was_shown_is_never_held_out(stage):
    court = Court(stage, reviewed_story(), model=None)
    tables = court.project.tables
    choose_sets(court.project)
    held_out = court.split("held-out")

    # Another lake's refresh showed ten of these runs, and only the hub knows.
    shown = sorted(held_out)[:10]
    elsewhere = manifest()
    elsewhere["kwargs"]["metadata"] = {"goldgate_example_runs": shown}
    court.prompts.commit(NAME, elsewhere, "Goldgate: few-shot set 0")
    choose_sets(court.project)
    assert court.split("held-out") == held_out - set(shown)

    identity = tables.value("select input_hash from judge_sets where split = 'held-out'")
    twin = {"id": "twin", "split": "few-shot", "input_hash": identity}
    store(tables, "raw_judge_placements", [twin])
    with pytest.raises(ChecksFailed, match="sets_are_disjoint on 1 rows"):
        court.split("held-out")


@pytest.mark.slow
def test_chance_agreement_teaches_the_judge_nothing(stage):
    story = Story()
    for number in range(100):
        story.reviewed(ann=number % 2, bob=number // 2 % 2)
    staged = stage(story).ingest()
    assert len(staged.rows("from review_states where state = 'agreed'")) == 50
    assert staged.rows("from judge_labels") == []


def test_an_ordinary_run_builds_the_sets(demo):
    sizes = dict(demo.query("select split, count(*) from judge_sets group by split"))
    assert sizes["few-shot"] >= 8
    assert sizes["held-out"] >= 200
    assert demo.query("from judge_sets where json_exists(answers, 'proactive')") == []
    texts = str(demo.query("from judge_sets"))
    assert not [v for values in demo.truths.personal_data.values() for v in values if v in texts]
