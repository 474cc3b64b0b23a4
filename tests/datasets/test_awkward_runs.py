"""Whatever one run holds, it is published exactly or held with a reason, and the rest go."""

import json
import math
import random
import re

import pytest

from goldgate.api import traces as api_traces
from goldgate.datasets.publication import publish
from goldgate.lake.loading import store
from goldgate.oversight.forgetting import forget
from goldgate.sandbox import Before, Reply
from support.golden import approved, writes, writing_story
from support.story import days_ago, uid

RULES = {"invariants": [{"name": "never", "forbid": "delete"}]}


def states(staged):
    rows = staged.rows("select run_id, hold_reason, fault from review_states")
    return {row["run_id"]: (row["hold_reason"], row["fault"]) for row in rows}


def inside(story, run, run_type="TOOL", **fields):
    place = {"trace_id": run["id"], "parent_run_ids": [run["id"]], "is_root": False}
    return story.run(run_type=run_type, **place, **fields)


OUR_WORDS = """history inputs outputs children metadata tags error feedback reasons calls earlier
tool args result outcome match risk trajectory name role type content messages tool_calls function
arguments id lc kwargs output input user assistant text update resume goto graph status
corrected_output source_run_id dataset_split page_content toolCallId tool-call
function_call""".split()  # noqa: SIM905
ODD_LEAVES = [
    *(None, True, 0, -1.5, 1e300, 2**63, "", " ", "{", "[1, 2", "\x00", "\x1b[2J", "{{x}}", "é😀"),
    *("mia@example.com", '{"a": "é mia@example.com \\ud83d"}', "' or 1=1 --", [], {}),
]


def arbitrary(rng, depth=4):
    """JSON whose keys and texts are often Goldgate's own words, also as a person's name."""
    kind = rng.random()
    if depth == 0 or kind < 0.25:
        return rng.choice(rng.choice([OUR_WORDS, ODD_LEAVES]))
    if kind < 0.32:
        name = " ".join(rng.sample(OUR_WORDS[:16], 2)).title()
        return {"name": name, "address": "3 Mill Lane"}
    if kind < 0.4:
        return json.dumps(arbitrary(rng, depth - 1))
    if kind < 0.6:
        return [arbitrary(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    return {rng.choice(OUR_WORDS): arbitrary(rng, depth - 1) for _ in range(rng.randint(1, 4))}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_arbitrary_content_reaches_the_dataset_or_is_held_alone(stage, seed):
    rng, story = random.Random(seed), writing_story(trajectories=RULES, judge={"prompt": "judge"})
    plain = story.reviewed()
    for number in range(300):
        content = {part: {"n": number, "input": arbitrary(rng)} for part in ("inputs", "outputs")}
        if number % 2:
            content["outputs"] = arbitrary(rng)
        thread = f"thread {rng.randrange(40)}" if number % 3 == 0 else None
        run = story.reviewed(**content, thread_id=thread, metadata={"x": arbitrary(rng)})
        for run_type in rng.sample(["TOOL", "LLM", "RETRIEVER"], rng.randint(0, 2)):
            inside(story, run, run_type, inputs=arbitrary(rng), outputs=arbitrary(rng))
        story.feedback(run, "note", by="ann", comment=json.dumps(arbitrary(rng)))
    staged = stage(story).ingest()

    publish(staged.project)

    found, published = states(staged), approved(staged)
    assert {run for run, (reason, _) in found.items() if reason is None} == published.keys()
    assert plain["id"] in published
    assert len(published) > 200
    assert [fault for reason, fault in found.values() if reason == "unreadable"] == []
    assert "mia@example.com" not in str(published)
    for table in ("reviewed_content", "feedback", "trajectory_checks", "judge_labels"):
        assert "mia@example.com" not in str(staged.rows(f"from {table}"))
    writes(staged)
    publish(staged.project)
    assert writes(staged) == []


def test_the_runs_that_stopped_a_release(stage):
    story = writing_story(trajectories=RULES)
    story.reviewed("centre", outputs={"name": "Local History Centre", "address": "3 Mill Lane"})
    story.reviewed("half", outputs={"json": '{"to": "é mia@example.com \\ud83d"}'})
    story.reviewed("long", outputs={"answer": math.factorial(30)})
    story.reviewed("long beside", metadata={"seed": math.factorial(30)})
    story.reviewed("64 bits", outputs={"answer": 2**63 + 1})
    call = {"function": {"name": "add", "arguments": f'{{"n": {math.factorial(30)}}}'}}
    story.reviewed("long argument", outputs={"role": "assistant", "tool_calls": [call]})
    photo = {"url": "data:image/png;base64," + "iVBO" * 2_750_000}
    story.run(thread_id="photos", inputs=photo)
    story.reviewed("large", thread_id="photos", inputs=photo)
    story.reviewed("blank", outputs={"messages": [{"type": "ai", "content": ""}]})
    story.reviewed("unknown", outputs={"steps": [{"action": "delete", "params": {}}]})
    staged = stage(story).ingest()

    publish(staged.project)

    published, found = approved(staged), states(staged)
    names = ("centre", "half", "long beside", "64 bits")
    assert published.keys() == {uid("run", name) for name in names}
    assert published[uid("run", "64 bits")][1].outputs == {"answer": 2**63 + 1}
    for name in ("long", "long argument"):
        assert found[uid("run", name)][0] == "unreadable"
        assert "too many digits" in found[uid("run", name)][1]
    assert found[uid("run", "large")] == ("not_uploadable", "Its example would be over 20 MB.")
    assert found[uid("run", "blank")][0] == "run_incomplete"
    assert found[uid("run", "unknown")][0] == "unsafe_trajectory"
    stored = staged.column(
        "select outputs::text from raw_payloads where id = $id", id=uid("run", "long")
    )
    assert str(math.factorial(30)) in stored[0]


def test_a_failure_of_our_own_holds_only_its_run(stage, monkeypatch):
    story = writing_story(trajectories=RULES)
    fine, fatal = story.reviewed(), story.reviewed(inputs={"q": "fatal"})
    story.feedback(fatal, "note", by="ann", comment="From Zelda.")
    staged = stage(story).ingest()
    redact = staged.project.redactor.redact_trace

    def failing(document, *more, **options):
        return {}["boom"] if "fatal" in str(document) else redact(document, *more, **options)

    monkeypatch.setattr(staged.project.redactor, "redact_trace", failing)
    publish(staged.project)

    assert list(approved(staged)) == [fine["id"]]
    assert states(staged)[fatal["id"]] == ("unreadable", "Reading it raised KeyError.")
    assert "Zelda" not in str(staged.rows("from feedback"))


@pytest.mark.slow
def test_an_example_that_langsmith_refuses_or_alters_is_held_and_its_twin_steps_in(stage):
    story = writing_story()
    fine = [story.reviewed() for _ in range(5)]
    refused = story.reviewed(inputs={"q": "same"}, outputs={"a": "REFUSED"})
    twin, altered = story.reviewed(inputs={"q": "same"}), story.reviewed(outputs={"a": "ALTERED"})
    staged = stage(story).ingest()

    def meddle(request):
        for part in request.body.values():
            if part == {"a": "ALTERED"}:
                part["a"] = "altered"

    staged.sandbox.faults.add(Reply(413), lambda sent: "REFUSED" in str(sent.body), times=None)
    staged.sandbox.faults.add(Before(meddle), "(POST|PATCH) .*/examples$", times=None)
    publish(staged.project)

    assert approved(staged).keys() == {run["id"] for run in (*fine, twin)}
    found = states(staged)
    assert found[refused["id"]] == (
        "not_uploadable",
        "LangSmith refused its example, with status 413.",
    )
    assert found[altered["id"]][0] == "not_uploadable"
    writes(staged)
    publish(staged.project)
    assert writes(staged) == []


@pytest.mark.slow
def test_a_long_conversation_has_each_message_once_and_the_same_words_are_no_duplicate(stage):
    story = writing_story()

    def conversation(name, questions):
        so_far = []
        for number, question in enumerate(questions):
            asked = {"type": "human", "content": question, "id": uid(name, number)}
            so_far = [*so_far, asked, {"type": "ai", "content": f"<{name} {number}>"}]
            is_last = number == len(questions) - 1
            content = {"inputs": {"messages": [asked]}, "outputs": {"messages": so_far}}
            run = (story.reviewed if is_last else story.run)(thread_id=name, **content)
        return run["id"]

    long = conversation("long", [f"<question {number}>" for number in range(200)])
    follow_ups = [conversation(f"c{n}", [f"Order {n} is late", "Yes, cancel it"]) for n in range(3)]
    repeats = [conversation(f"r{n}", ["Where is it?"]) for n in range(10)]
    staged = stage(story).ingest()

    publish(staged.project)

    published = approved(staged)
    assert published.keys() == {long, *follow_ups, repeats[0]}
    example = published[long][1]
    said = re.findall(r"<long \d+>", json.dumps([example.inputs, example.outputs]))
    assert said == [f"<long {number}>" for number in range(200)]


@pytest.mark.slow
def test_a_turn_whose_history_has_expired_is_held(stage):
    story = writing_story()
    story.run(age=4, thread_id="chat")
    follow_up = story.run(age=1, thread_id="chat")
    staged = stage(story).ingest()
    staged.workspace.expire(days_ago(3))
    item = staged.workspace.add_item(story.item(follow_up))
    for person in ("ann", "bob"):
        staged.workspace.add_member(story.person(person))
        staged.workspace.add_feedback(story.feedback(follow_up, "correctness", 1, by=person))
        staged.workspace.complete_item(item["id"], f"{person}@example.com")

    assert states(staged.ingest())[follow_up["id"]] == (
        "run_incomplete",
        "An earlier turn had expired before it was read.",
    )


@pytest.mark.slow
def test_a_published_example_keeps_its_side(stage):
    story = writing_story(dataset={"holdout_share": 0.5})
    for _ in range(12):
        story.reviewed()
    staged = stage(story).ingest()
    publish(staged.project)
    sides = {run: example.splits for run, (_, example) in approved(staged).items()}
    assert len(set(sides.values())) == 2

    for share in (0, 0.9):
        staged.use_policy(story.policy | {"dataset": {"holdout_share": share}})
        publish(staged.project)
        assert {run: example.splits for run, (_, example) in approved(staged).items()} == sides


@pytest.mark.slow
def test_large_traces_are_read_in_parts_and_one_past_the_limit_is_set_aside(stage, monkeypatch):
    monkeypatch.setattr(api_traces, "_PAGE_BYTES", 30_000)
    monkeypatch.setattr(api_traces, "_SMALLEST_TRACE_LIMIT_MB", 0)
    story = writing_story(ingest={"max_record_mb": 0.02})
    runs = [story.reviewed() for _ in range(20)]
    for run in runs:
        document = {"page_content": f"{run['id'][:4]} " + "text " * 1000}
        inside(story, run, "RETRIEVER", outputs={"documents": [document]})
    for _ in range(10):
        inside(story, runs[0], "CHAIN", outputs={"text": "x" * 15_000})
    staged = stage(story).ingest()

    retrieved = staged.rows("select run_id, retrieved from reviewed_content")
    assert {row["run_id"]: row["retrieved"][0][:4] for row in retrieved} == {
        run["id"]: run["id"][:4] for run in runs[1:]
    }
    assert states(staged)[runs[0]["id"]] == (
        "run_incomplete",
        "A record was set aside: Its trace is over 0.1 MB.",
    )


@pytest.mark.slow
def test_an_example_from_format_1_stays_though_its_whole_trace_cannot_be_stored(stage):
    story = writing_story(ingest={"max_record_mb": 0.01})
    old, new = story.reviewed(), story.reviewed()
    for run in (old, new):
        inside(story, run, "LLM", inputs={"prompt": "x" * 20_000})
    staged = stage(story).ingest()
    store(staged.project.tables, "raw_inherited_examples", [{"id": old["id"], "is_holdout": True}])

    assert states(staged)[new["id"]][0] == "run_incomplete"
    assert staged.rows("select source_run_id, splits from examples") == [
        {"source_run_id": old["id"], "splits": ["holdout"]}
    ]


@pytest.mark.slow
def test_forgetting_a_turn_takes_the_later_turns_that_hold_it(stage):
    story = writing_story()
    first = story.reviewed(thread_id="chat")
    secret = story.run(thread_id="chat", inputs={"question": "my secret recipe"})
    story.run(thread_id="chat", outputs={"summary": "about the secret recipe"})
    story.reviewed(thread_id="chat")
    staged = stage(story).ingest()
    assert "secret recipe" in str(staged.rows("from examples"))

    forget(staged.project, [secret["id"]])

    later = story.run(age=1, thread_id="chat", outputs={"so far": "my secret recipe"})
    staged.workspace.add_run(later)
    staged.workspace.add_run(inside(story, later, "LLM", inputs={"prompt": "my secret recipe"}))
    staged.workspace.add_item(story.item(later))
    assert staged.ingest().column("select source_run_id from examples") == [first["id"]]
    assert "secret recipe" not in str(staged.rows("from raw_payloads"))
