"""What leads write, what teams bring, and what other tools read."""

import json
import re
from copy import deepcopy
from operator import itemgetter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from langchain_core.messages import convert_to_messages
from openai.types.chat import ChatCompletionMessageParam
from pyarrow.json import read_json
from pydantic import TypeAdapter

from goldgate.api.datasets import Example
from goldgate.datasets.adoption import read_adopted, release
from goldgate.datasets.exports import write_exports
from goldgate.datasets.publication import publish
from goldgate.datasets.training import training_rows
from goldgate.experiments.cases import Case
from goldgate.experiments.replay import Replay
from goldgate.experiments.suite import published_split
from goldgate.oversight.audit import audit
from goldgate.policy.trajectories import Trajectories
from goldgate.queues.adjudication import send_to_leads
from goldgate.queues.ageing import send_back_by_age
from goldgate.reviews.assertions import as_reference, claims_in
from goldgate.reviews.rereading import read_decisions
from support import rough
from support.golden import approved, decide, examples, follow, open_runs, writing_story
from support.story import Story, uid

HASTY_AGENT = """
def hasty(inputs):
    issue_refund("A-101")
    return {"answer": "Done."}

def careful(inputs):
    return hasty(inputs) if verify_order("A-101")["verified"] else {"answer": "No."}
"""


@pytest.mark.slow
def test_a_failure_goes_from_the_leads_queue_to_the_dataset_and_the_exports(stage):
    story = writing_story()
    asserted, corrected = (story.reviewed(name, ann=0, bob=0) for name in ("one", "two"))
    story.item(asserted, ["lead"], "Leads")  # Closed with nothing settled.
    story.feedback(corrected, "corrected_output.final", by="lead", value="Better.")
    staged = stage(story, repeated_queue_add="ignore").ingest()
    assert [send_to_leads(staged.project) for _ in range(2)] == [1, 0]
    assert open_runs(staged, "Leads") == [asserted["id"]]

    decide(staged, asserted, "assertions", value="- Quotes the fee\n\n2. Names mia@example.com")
    follow(staged)
    first, second = approved(staged)[asserted["id"]][1].outputs.pop("assertions")
    assert first == {"key": "quotes_the_fee", "comment": "Quotes the fee"}
    assert second["comment"].endswith("@redacted.example.net")
    assert "mia" not in second["key"]

    folder = write_exports(staged.project)
    asked = [{"role": "user", "content": "question of two"}]
    better, worse = ([{"role": "assistant", "content": c}] for c in ("Better.", "answer of two"))
    for name, rows in {
        "chat.jsonl": [{"messages": asked + better}],
        "preferences.jsonl": [{"prompt": asked, "chosen": better, "rejected": worse}],
    }.items():
        assert read_json(folder / name).to_pylist() == rows
        assert pd.read_json(folder / name, lines=True).to_dict("records") == rows
    chat = json.loads((folder / "chat.jsonl").read_text())["messages"]
    assert TypeAdapter(list[ChatCompletionMessageParam]).validate_python(chat)
    assert [message.type for message in convert_to_messages(chat)] == ["human", "ai"]


@pytest.mark.slow
def test_hugging_face_loads_the_exports(stage, monkeypatch, tmp_path):
    for switch in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(switch, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hugging-face"))
    loading = pytest.importorskip("datasets.load", reason="Needs `pip install datasets`.")
    workspace = rough.simulate()
    staged = stage(workspace.scenario, workspace.policies["orders"])
    decide(
        staged,
        {"id": workspace.runs["cancel 101: 3"]},
        "corrected_output",
        by=staged.project.policy.leads[0],
        value="Better.",
    )
    staged.use_policy(workspace.policies["orders"] | {"dataset": {"holdout_share": 0}})
    folder = write_exports(staged.ingest().project)

    def loaded(kind, name):
        return list(loading.load_dataset(kind, data_files=str(folder / name), split="train"))

    def lines(name):
        return list(map(json.loads, (folder / name).read_text("utf-8").splitlines()))

    for name in ("chat.jsonl", "preferences.jsonl"):
        assert loaded("json", name) == lines(name) != []
    content = itemgetter("source_run_id", "splits", "inputs", "reference_outputs", "trajectory")
    assert list(map(content, loaded("parquet", "examples.parquet"))) == list(
        map(content, lines("examples.jsonl"))
    )


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        ("Says no\r\nSays no\n* says NO!", ["says_no", "says_no_2"]),
        ("-30 is owed\n42", ["is_owed", "claim"]),
        ({"assertions": [{"key": "k", "comment": "不退款"}]}, ["不退款"]),
    ],
)
def test_each_claim_gets_a_key_of_its_own(written, keys):
    assert [each["key"] for each in as_reference(claims_in(written))["assertions"]] == keys


PHOTO = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:"}}]}
EARLIER = {"inputs": {"q": "Hi"}, "outputs": {"answer": "Hello"}}


@pytest.mark.parametrize(
    ("inputs", "outputs", "split", "texts"),
    [
        ({"q": "A"}, {"answer": "B"}, "holdout", None),
        ({"messages": [PHOTO]}, {"answer": "B"}, "base", None),
        ({"history": [EARLIER], "q": "A"}, {"answer": "B"}, "base", ["Hi", "Hello", "A", "B"]),
        ({"q": "A", "n": 2}, {"total": 3}, "base", ['{"q":"A","n":2}', '{"total":3}']),
        (
            {"q": "A", "past": [["user", "Hi"], ["ai", "Yes"]]},
            {"text": "B"},
            "base",
            ["Hi", "Yes", "A", "B"],
        ),
    ],
)
def test_an_example_as_a_conversation(inputs, outputs, split, texts):
    row = {"inputs": inputs, "reference_outputs": outputs, "rejected_outputs": None}
    chat, pair = training_rows(row | {"splits": [split]})
    assert (chat and [each["content"] for each in chat["messages"]], pair) == (texts, None)


@pytest.mark.parametrize(("source", "n_faults"), [(None, 0), (uid("run"), 1)])
def test_a_missing_path_is_unknown_unless_a_run_made_no_calls(source, n_faults):
    policy = Trajectories.model_validate({"tools": {"refund": {"effect": "write"}}})
    case = Case.of("id", Example({}, {}, source_run_id=source), policy)
    with Replay(case.reference, policy, is_known=case.has_known_path) as replay:
        replay.answer("refund", {"order": 7})
    assert len(replay.faults) == n_faults


@pytest.mark.slow
def test_old_references_are_reviewed_again_and_stay_meanwhile(stage):
    story = writing_story(dataset={"holdout_share": 0, "review_after_days": 2})
    story.policy["queues"][0]["daily_cap"] = 1
    oldest, _, _ = (story.reviewed(age=age) for age in (5, 4, 1))
    staged = stage(story).ingest()
    publish(staged.project)
    before = approved(staged)

    assert [send_back_by_age(staged.project) for _ in range(2)] == [1, 0]
    assert open_runs(staged, "Review") == [oldest["id"]]
    publish(staged.project)
    assert approved(staged) == before

    [item] = [each for each in staged.workspace.items.rows.values() if each["status"] == "open"]
    for person in ("ann@example.com", "bob@example.com"):
        staged.workspace.add_feedback(
            {"run_id": oldest["id"], "key": "correctness", "score": 0}, person
        )
        staged.workspace.complete_item(item["id"], person)
    read_decisions(staged.project)
    publish(staged.project)
    assert approved(staged).keys() == before.keys() - {oldest["id"]}


@pytest.mark.slow
def test_an_adopted_dataset_is_redacted_followed_and_never_changed(stage):
    story = writing_story()
    run = story.reviewed()
    staged = stage(story).ingest()
    project, client = staged.project, staged.project.api.client
    source = client.create_dataset("ours")
    ids = [
        str(
            client.create_example(
                inputs, reference_outputs=outputs, dataset_id=source.id, metadata=notes
            ).id
        )
        for inputs, outputs, notes in (
            ({"q": "I am mia@example.com"}, {"answer": "Hello."}, {}),
            ({"q": "Made up"}, {"answer": "Yes."}, {"source": "synthetic"}),
            (run["inputs"], {"answer": "Twice."}, {}),
            ({"q": "Unanswered"}, None, {}),
        )
    ]
    history = staged.workspace.datasets[str(source.id)].history
    untouched = deepcopy(history)

    def adopted():
        found = (each for each in examples(staged).values() if each.splits == {"curated"})
        return {each.metadata["source_example_id"]: each for each in found}

    said = staged.goldgate("dataset", "adopt", "ours", "--by", "kim@example.com").output
    assert "duplicate_input: 1" in said
    assert "no_reference: 1" in said
    first, second = (adopted()[id_] for id_ in ids[:2])
    assert "@redacted.example.net" in first.inputs["q"]
    assert (first.metadata["state"], first.metadata["approver"]) == ("curated", "kim@example.com")
    assert (second.metadata["state"], second.source_run_id) == ("synthetic", None)
    project.lake.refresh()
    assert audit(project).findings == []
    assert len(published_split(project, None, None).examples) == 3
    assert history == untouched

    client.update_example(ids[0], outputs={"answer": "Good day."})
    client.delete_example(ids[1])
    read_adopted(project)
    assert publish(project).halt is None
    assert [each.outputs for each in adopted().values()] == [{"answer": "Good day."}]

    release(project, "ours")
    publish(project)
    assert adopted() == {}


@pytest.mark.slow
@pytest.mark.usefixtures("as_in_a_new_process")
def test_an_app_with_tools_is_evaluated_on_adopted_examples_alone(stage):
    example = Path(__file__).parents[2] / "examples" / "refund_agent"
    policy = yaml.safe_load((example / "goldgate.yaml").read_text())
    staged = stage(Story(write=True, trajectories=policy["trajectories"]))
    (staged.folder / "adopter.py").write_text((example / "agent.py").read_text() + HASTY_AGENT)
    client = staged.project.api.client
    client.create_example(
        {"question": "Please refund order A-101."},
        reference_outputs={"answer": "Done."},
        dataset_id=client.create_dataset("ours").id,
    )
    staged.goldgate("dataset", "adopt", "ours")

    def scores(target, *options, exit_code=0):
        arguments = ("--target", f"adopter:{target}", "--repetitions", "1", *options)
        said = staged.goldgate("evaluate", *arguments, exit_code=exit_code)
        return dict(re.findall(r"^  (\S+) +(\d+/\d+)", said.output, re.MULTILINE))

    careful = scores("careful", "--name", "main")
    assert set(careful.values()) == {"1/1"}
    assert careful.keys() >= {"replay", "answer", "invariant.verify_before_refund"}
    assert "path" not in careful
    # The dataset moves, and the example that stayed is still compared.
    client.create_example(
        {"question": "Hi"}, reference_outputs={"answer": "Hi."}, dataset_name="ours"
    )
    staged.goldgate("dataset", "adopt", "ours")
    assert "With 2 adopted, the dataset has 2." in staged.goldgate("status").output
    hasty = scores("hasty", "--baseline", "main", exit_code=1)
    assert hasty["invariant.verify_before_refund"].startswith("0/")
    assert "compared on the 1 that both ran" in staged.goldgate(
        "compare", "adopter.hasty", "--baseline", "main", exit_code=1
    ).stdout.replace("\n", " ")
