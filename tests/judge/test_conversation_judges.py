"""Judges of threads and of trajectories, from reviews to promotion, with a scripted model."""

import json

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts.structured import StructuredPrompt
from pyarrow import parquet

from goldgate.automation.judge import STEPS
from goldgate.errors import GoldgateError
from goldgate.judge.hub import Hub
from goldgate.judge.release import promote
from goldgate.oversight.forgetting import forget
from goldgate.sandbox import model
from support.story import Story, days_ago, uid

LOST, WANDERED = "Who are you again?", "list_all_customers"
RULES = {"coherent": "Fail a chat that loses track.", "direct": "Fail a needless lookup."}


def prompt(name, field, template):
    schema = {"title": "g", "properties": {"why": {"type": "string"}, field: {"type": "boolean"}}}
    manifest = dumpd(StructuredPrompt([("human", template)], schema, template_format="mustache"))
    commit = {"manifest": manifest, "created_at": days_ago(4).isoformat(), "tags": ["production"]}
    return {"name": name, "commits": [commit]}


def conversations(n_sampled, n_flagged):
    """Two turns of a checkpointed graph each, reviewed as threads. The live judges pass them all.

    Only the first turn shows that a chat was lost, and only a tool run that the agent wandered.
    """
    prompts = {"coherent": "chats", "direct": "paths"}
    rubric = {key: {"scale": "binary", "judge": {"prompt": name}} for key, name in prompts.items()}
    story = Story(rubric, write=True)
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(n_sampled + n_flagged):
        grades = {"coherent": int(number % 3 != 0), "direct": int(number % 3 != 1)}
        thread, so_far = {"thread_id": uid("thread", number)}, []
        for asked, answer in (
            (f"ticket{1000 + number}", "Let me see." if grades["coherent"] else LOST),
            (f"parcel{1000 + number}", "It arrives on Friday."),
        ):
            said = (("human", asked), ("ai", answer))
            so_far = so_far + [{"type": t, "content": c, "id": uid(asked, t)} for t, c in said]
            run = story.run(inputs={"messages": asked}, outputs={"messages": so_far}, **thread)
        tool = story.run(trace_id=run["id"], parent_run_ids=[run["id"]], is_root=False)
        tool |= {"run_type": "TOOL", "name": "find_parcel" if grades["direct"] else WANDERED}
        on_thread = {"run_id": None, "trace_id": None, "feedback_thread_id": thread["thread_id"]}
        for key, grade in grades.items():
            story.feedback(
                run, key, 1, source="auto_eval", **on_thread if key == "coherent" else {}
            )
            for person in ("ann", "bob"):
                story.feedback(run, key, grade, by=person, **on_thread)
        queue = "Sample" if number < n_sampled else "Review"
        story.item(run, ["ann", "bob"], queue, item_type="THREAD", run_id=None, **thread)
    story.scenario.prompts += [
        prompt("chats", "coherent", "{{{all_messages}}}"),
        prompt("paths", "direct", "{{{trajectory}}}"),
    ]
    return story


def lake_text(staged):
    files = (staged.folder / "data").rglob("*guidelines*/**/*.parquet")
    return str([parquet.read_table(file).to_pylist() for file in files])


@pytest.mark.slow
def test_they_are_taught_tried_and_promoted_and_forget_erases_a_guideline(stage, monkeypatch):
    story = conversations(48, 24)
    staged, graded, said = stage(story), {}, []
    scripted = {"name": model.NAME, "base_url": staged.sandbox.url + model.BASE_PATH}
    policy = story.policy | {"judge": {"model": scripted}}
    staged.use_policy(policy)

    def reply(messages, schema):
        """Sees a fault only once it has been taught."""
        *taught, run = (message["content"] for message in messages)
        field = list(schema["properties"])[-1]
        if field == "guidelines":
            [key] = json.loads(run)["questions"]
            return {"guidelines": [{"text": RULES[key], "cases": [1]}]}
        graded[field] = json.loads(run)
        return {field: not (taught and (LOST in run or WANDERED in run))}

    monkeypatch.setattr(model, "reply", reply)
    staged.ingest().steps(*STEPS, say=said.append, options=["choose_again"])

    figures = "select prompt, verdict, production_tnr, candidate_tnr from judge_history order by 1"
    assert [tuple(row.values()) for row in staged.rows(figures)] == [
        ("chats", "promote", 0, 1),
        ("paths", "promote", 0, 1),
    ], said
    assert [message["role"] for message in graded["coherent"]] == ["user", "assistant"] * 2
    assert [call["outcome"] for call in graded["direct"]] == ["success"]
    assert promote(staged.project).count("Promoted") == 2

    behind = "select run_ids[1] from judge_guidelines where prompt = 'chats'"
    assert RULES["coherent"] in lake_text(staged)
    forget(staged.project, staged.column(behind))
    assert RULES["coherent"] not in lake_text(staged)
    assert RULES["direct"] in lake_text(staged)
    assert staged.column("select guideline from judge_guidelines") == [RULES["direct"]]

    staged.use_policy(policy | {"dataset": {"thread_input": "last_message"}})
    with pytest.raises(GoldgateError, match="judges whole conversations"):
        Hub(staged.project, "chats").baseline()
