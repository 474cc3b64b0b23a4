"""Several judges with online evaluators, against the sandbox and a scripted model."""

import json
import tracemalloc
from base64 import b64encode
from collections import deque
from datetime import UTC, datetime
from random import Random

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts.structured import StructuredPrompt

from goldgate.api.datasets import Datasets, RefusedError
from goldgate.automation.judge import STEPS
from goldgate.errors import GoldgateError
from goldgate.ingest.prompts import read_versions
from goldgate.judge.exports import export_sets
from goldgate.judge.publishing import publish_sets
from goldgate.judge.reading import set_rows
from goldgate.judge.refresh import try_candidates
from goldgate.judge.release import promote
from goldgate.judge.sets import choose_sets
from goldgate.onboarding.doctor import examine
from goldgate.sandbox import model
from support.story import Story, days_ago

RUBRIC = {
    "correctness": {"scale": "binary", "judge": {"prompt": "right"}},
    "kind": {"scale": "binary", "judge": {"prompt": "tone", "key": "rude", "min": 1, "max": 0}},
}
WRONG, RUDE = "I have no idea where it is.", "Stop asking me about this thing."
RULE = "Fail a reply that admits to not knowing."


def commit(field, age, **fields):
    schema = {"title": "g", "properties": {"why": {"type": "string"}, field: {"type": "boolean"}}}
    messages = [("system", f"Grade {field}."), ("human", "{{asked}} {{output}}")]
    manifest = dumpd(StructuredPrompt(messages, schema, template_format="mustache"))
    return {"manifest": manifest, "created_at": days_ago(age).isoformat()} | fields


def attach(staged, prompt, follows):
    mapping = {"asked": "input.question", "output": "output.answer"}
    llm = {"prompt_repo_handle": prompt, "commit_hash_or_tag": follows, "variable_mapping": mapping}
    body = {"name": f"Live {prompt}", "type": "llm", "llm_evaluator": llm}
    made = staged.project.api.request("POST", "/api/v1/platform/evaluators", body=body)
    return staged.workspace.evaluators[made["evaluator"]["id"]]


def two_judges(n_sampled, n_flagged, ages=(2,)):
    """A third of the replies are wrong and a third rude. The live judges pass them all."""
    story = Story(RUBRIC, days=12, write=True)
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(n_sampled + n_flagged):
        answer = (WRONG, RUDE, "It arrives on Friday.")[number % 3]
        run = story.reviewed(
            queue="Sample" if number < n_sampled else "Review",
            ann=answer != WRONG,
            bob=answer != WRONG,
            age=ages[number % len(ages)],
            inputs={"question": f"ticket{1000 + number}"},
            outputs={"answer": answer},
        )
        for person in ("ann", "bob"):
            story.feedback(run, "kind", int(answer != RUDE), by=person)
        for key, score in (("correctness", 1), ("rude", 0), ("brevity", 1)):
            story.feedback(run, key, score, source="auto_eval")
    return story


@pytest.mark.slow
def test_a_commit_is_credited_to_its_own_keys_and_a_pinned_hash_to_that_hash(stage, monkeypatch):
    story, live = two_judges(2, 0, ages=(8, 2)), {"tags": ["production"]}
    story.scenario.prompts += [
        {
            "name": name,
            "commits": [
                commit(field, age, commit_hash=c * 64, **live) for c, age in ((old, 10), (new, 5))
            ],
        }
        for name, field, old, new in (
            ("right", "correctness", "a", "b"),
            ("tone", "rude", "c", "d"),
            ("short", "brevity", "e", "f"),
        )
    ]
    staged = stage(story)
    attach(staged, "right", "production")
    attach(staged, "short", "production")
    pinned = attach(staged, "tone", "c" * 8)
    read_versions(staged.ingest().project)

    def credited():
        versions = "string_agg(judge_version[1], '' order by scored_at)"
        query = f"select key, {versions} from judge_scores group by key"
        staged.project.lake.refresh()
        return dict(staged.project.tables.query(query).fetchall())

    assert credited() == {"correctness": "ab", "kind": "cc"}
    with pytest.raises(GoldgateError, match="The evaluator 'Live tone' follows 'cccc"):
        promote(staged.project, "tone")
    for name, value in staged.environment.items():
        monkeypatch.setenv(name, value)
    findings = examine(staged.project.policy)
    assert [f.level for f in findings if f.check == "evaluators"] == ["ok", "warning"]
    listed = {r["judge_key"]: (r["judge"], r["verdict"]) for r in staged.rows("from judges")}
    assert listed["brevity"] == ("short:ffffffff", "unmeasured")
    assert listed["rude"] == ("tone:cccccccc", "too_few_runs")

    # From now on it follows the tag. What it scored before keeps its version.
    pinned["llm_evaluator"]["commit_hash_or_tag"] = "production"
    pinned["updated_at"] = datetime.now(UTC).isoformat()
    assert [read_versions(staged.project).stored for _ in range(2)] == [1, 0]
    assert credited() == {"correctness": "ab", "kind": "cc"}
    assert "tone:dddddddd" in staged.column("select judge from judges")


@pytest.mark.slow
def test_each_judge_is_taught_tried_and_promoted_on_its_own(stage, monkeypatch):
    story = two_judges(45, 60)
    for name, field in (("right", "correctness"), ("tone", "rude")):
        story.scenario.prompts.append(
            {"name": name, "commits": [commit(field, 9, tags=["production"])]}
        )
    staged, seen = stage(story), []
    scripted = {"name": model.NAME, "base_url": staged.sandbox.url + model.BASE_PATH}
    staged.use_policy(story.policy | {"judge": {"model": scripted, "few_shot_max": 4}})
    for name in ("right", "tone"):
        attach(staged, name, "production")

    def reply(messages, schema):
        """Learns what is wrong from a guideline, and is never taught what is rude."""
        *taught, run = (message["content"] for message in messages)
        seen.append((list(schema["properties"])[-1], run))
        if "guidelines" in schema["properties"]:
            first = json.loads(run)["cases"][0]["number"]
            texts = [RULE, RULE.upper(), f"Fail `{WRONG}`", "Ask ada@example.com."]
            return {"guidelines": [{"text": text, "cases": [1, first, 999]} for text in texts]}
        if "rude" in schema["properties"]:
            return {"rude": False}
        return {"correctness": not (WRONG in run and RULE in str(taught))}

    monkeypatch.setattr(model, "reply", reply)
    said = []
    staged.ingest().steps(*STEPS, say=said.append, options=["choose_again"])

    trials = staged.rows("select prompt, key, teaching, verdict, trial_number from judge_history")
    assert {tuple(trial.values()) for trial in trials} == {
        ("right", "correctness", "guidelines", "promote", 1),
        ("tone", "kind", "guidelines", "keep", 1),
    }, said
    held_out = staged.column(
        "select inputs ->> 'question' from judge_sets where split = 'held-out'"
    )
    lessons = [text for field, text in seen if field == "guidelines"]
    assert 2 <= len(lessons) <= 20
    assert not [asked for asked in held_out if asked in str(lessons)]
    assert any(text.startswith(f"{held_out[0]} ") for _, text in seen)  # the evaluator's mapping
    exports = staged.folder / "data/exports/judge"
    candidate = (exports / "right/candidate.json").read_text()
    assert (candidate.casefold().count(RULE.casefold()), "Grade correctness." in candidate) == (
        1,
        True,
    )
    assert not [text for text in (WRONG, "example.com") if text in candidate]
    assert (
        json.loads((exports / "tone/held-out.jsonl").read_text().split("\n")[0])["prompt"] == "tone"
    )
    assert {dataset.name for dataset in staged.project.api.client.list_datasets()} == {
        "right",
        "tone",
    }
    assert RULE in staged.goldgate("judge", "guidelines", "--prompt", "right").output
    assert (
        "Did you mean 'tone'"
        in staged.goldgate("judge", "history", "--prompt", "tonne", exit_code=2).output
    )
    moved = promote(staged.project)
    assert "Promoted right:" in moved
    assert "tone: The latest verdict is 'keep'" in moved

    [behind] = staged.column("select run_ids from judge_guidelines where prompt = 'right'")
    withdrawal = {"run_id": behind[0], "key": "exclude.final", "score": 1}
    staged.workspace.add_feedback(withdrawal, "lead@example.com")
    assert staged.ingest().rows("from judge_guidelines where prompt = 'right'") == []

    staged.use_policy(
        story.policy | {"judge": {"model": scripted | {"temperature": 1}, "guideline_tokens": 0}}
    )
    monkeypatch.setattr(model, "reply", lambda *_: {"mood": "unsure"})
    with pytest.raises(GoldgateError, match="replies of production hold no valid answer"):
        try_candidates(staged.project, print, "tone")
    assert len(staged.rows("from judge_history")) == 2


@pytest.mark.slow
def test_a_refresh_of_one_prompt_leaves_the_others_alone(stage):
    story = two_judges(6, 6)
    staged = stage(story).ingest()
    said = staged.goldgate("judge", "refresh", "--prompt", "tone").output
    assert "Candidate: tone:" in said
    assert list(staged.workspace.prompts) == ["tone"]
    assert staged.warehouse("select distinct prompt from judge_sets") == [("tone",)]
    assert "unmeasured" in staged.goldgate("judge", "list", COLUMNS="200").output


def test_an_example_that_langsmith_refuses_is_left_out_with_its_reason(stage, monkeypatch):
    story = Story(write=True)
    bad, good = story.reviewed("bad"), story.reviewed("good", ann=0, bob=0)
    staged, create, offered = stage(story).ingest(), Datasets.create, []

    def fussy(datasets, dataset_id, batch):
        offered.extend(example.source_run_id for example in batch.values())
        if any(example.source_run_id == bad["id"] for example in batch.values()):
            raise RefusedError("Too large.", 413)
        create(datasets, dataset_id, batch)

    monkeypatch.setattr(Datasets, "create", fussy)
    choose_sets(staged.project)
    [published] = publish_sets(staged.project)
    offered.clear()
    publish_sets(staged.project)

    tagged = Datasets(staged.project.api.client).examples(published.dataset_id, published.tag)
    assert ([each.source_run_id for each in tagged.values()], offered) == ([good["id"]], [])
    assert staged.rows("select run_id, reason from judge_refusals") == [
        {"run_id": bad["id"], "reason": "LangSmith refused its example, with status 413."}
    ]


@pytest.mark.slow
def test_sets_of_runs_with_photos_are_never_in_memory_whole(stage):
    story, n_runs, size = Story(), 160, 500_000
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(n_runs):
        photo = b64encode(Random(number).randbytes(size * 3 // 4)).decode()
        story.reviewed(queue="Sample", inputs={"photo": f"data:image/png;base64,{photo}"})
    staged = stage(story).ingest()
    assert len(staged.rows("select run_id from judge_labels")) == n_runs
    import scipy.cluster.hierarchy  # noqa: F401  Its import is no part of the figure.

    def peak(work):
        tracemalloc.start()
        work()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most / (n_runs * size)

    project = staged.project
    assert peak(lambda: choose_sets(project)) < 0.25
    members = project.tables.arrow("select 'p' as prompt, 'held-out' as split, * from judge_labels")
    assert peak(lambda: deque(set_rows(members, project.tables), maxlen=0)) < 0.25
    project.tables.ensure("judge_sets")
    assert peak(lambda: export_sets(project)) < 0.25
    exported = staged.folder / "data/exports/judge/held-out.jsonl"
    assert exported.stat().st_size > 0.7 * n_runs * size
