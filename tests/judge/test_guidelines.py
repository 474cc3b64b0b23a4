"""Distillation, with the model's replies scripted."""

import json
from operator import itemgetter

import pytest

from goldgate.judge.guidelines import Guideline, distil
from goldgate.policy.judge import Model
from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor
from goldgate.sandbox import Sandbox, Scenario, model
from goldgate.services.models import ChatModel
from support.judging import CORRECT, labelled, question


@pytest.fixture
def distilled(tmp_path, monkeypatch):
    with Sandbox(Scenario()) as sandbox:
        chat = ChatModel(Model(name=model.NAME, base_url=sandbox.url + model.BASE_PATH), tmp_path)

        def run(reply, lessons=(), asked=CORRECT):
            shown = []
            replies = iter(reply if isinstance(reply, list) else [reply])
            monkeypatch.setattr(model, "reply", lambda said, _: shown.append(said) or next(replies))
            lessons, redactor = lessons or [labelled(1)], Redactor(Redaction(), b"key")
            kept, losses = distil(lessons, [asked], itemgetter("outputs"), chat, redactor, 80)
            return kept, losses, json.loads(shown[-1][-1]["content"])

        yield run


def test_every_loss_is_counted_and_an_unreadable_reply_is_asked_for_again(distilled):
    kept, losses, _ = distilled({"advice": "Be strict."})
    assert (kept, losses) == ([], {"Replies of the model with no list of guidelines": 1})

    listed = [
        {"text": "Fail a guess.", "cases": ["1"]},
        {"text": "Fail a boast.", "cases": [7]},
        "Fail a threat.",
        {"text": "Ask ada@example.com.", "cases": [1]},
        {"text": "Fail it. " * 40, "cases": [1]},
    ]
    kept, losses, _ = distilled({"guidelines": listed})
    assert kept == [Guideline("Fail a guess.", ("run-00001",))]
    assert losses == {
        "Dropped for naming no run": 2,
        "Dropped for quoting a run or holding personal data": 1,
        "Dropped to fit judge.guideline_tokens": 1,
    }


def test_a_guideline_keeps_the_runs_that_a_later_reply_leaves_out(distilled):
    replies = [{"guidelines": [{"text": "Fail a guess.", "cases": [case]}]} for case in (1, 9)]
    kept, *_ = distilled(replies, [labelled(number) for number in range(1, 10)])
    assert kept == [Guideline("Fail a guess.", ("run-00001", "run-00009"))]


def test_the_model_gets_peoples_scale_and_the_end_of_a_long_run(distilled):
    reversed_ = {"key": "hallucination", "min": 1, "max": 0}
    asked = question("correct", "binary", "Is it true?", judge=reversed_)
    lesson = labelled(1, answer="Well. " * 900 + "Goodbye.", passes=False, judged={"correct": 1.0})
    *_, shown = distilled({"guidelines": []}, [lesson], asked)
    [case] = shown["cases"]
    assert shown["questions"] == {"correct": "Is it true? True if the response passes."}
    assert (case["people"], case["grader"]) == ({"correct": False}, {"correct": True})
    assert case["run"]["answer"].endswith("Goodbye.")
    assert len(case["run"]["answer"]) < 1600
