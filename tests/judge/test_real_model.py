"""Guidelines and a trial with a real model. Opt in by serving one, as docs/measurements.md shows.

The ratings are from HANNA's user study (Chhun, Suchanek and Clavel), in which three participants
said whether each of 100 explanations makes unsubstantiated claims. Their majority stands in for a
lead's decision.
"""

import csv
import json
import os
from collections import defaultdict
from pathlib import Path

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts.structured import StructuredPrompt

from goldgate.judge.grading import grade
from goldgate.judge.guidelines import distil
from goldgate.judge.hub import Baseline
from goldgate.judge.promotion import decide
from goldgate.judge.prompt import JudgePrompt
from goldgate.judge.schemas import in_schema
from goldgate.judge.sides import build_sets
from goldgate.judge.teaching import choose, variants
from goldgate.policy.judge import Judge, Model
from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor
from goldgate.services.models import ChatModel
from support.judging import labelled, question

URL = os.environ.get("TRIAL_MODEL_URL")
NAME = os.environ.get("TRIAL_MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct")
FOLDER = Path(__file__).parents[3] / "shared" / "data" / "hanna_explanations"
KEY, WORDING = "supported", "Does this review of a story back up each claim that it makes?"


def rated():
    votes = defaultdict(list)
    with (FOLDER / "ratings.csv").open() as lines:
        for row in csv.DictReader(lines):
            if row["key"] == "unsubstantiated":
                votes[row["item_id"]].append(float(row["score"]))
    for number, line in enumerate((FOLDER / "items.jsonl").read_text().splitlines()):
        item = json.loads(line)
        against = sum(votes[item["item_id"]])
        yield labelled(
            number,
            answer=item["output"].strip(),
            answers={KEY: float(against < 2)},
            is_adjudicated=0 < against < 3,
            is_calibration=number % 2 == 0,
        )


@pytest.mark.skipif(not URL, reason="set TRIAL_MODEL_URL to try a real model")
@pytest.mark.skipif(not FOLDER.is_dir(), reason=f"{FOLDER} is absent")
def test_a_real_model_learns_guidelines_and_stands_trial(tmp_path):
    fields = {KEY: {"type": "boolean"}}
    schema = {"title": "grade", "type": "object", "properties": fields, "required": [KEY]}
    manifest = dumpd(StructuredPrompt([("system", WORDING), ("human", "{review}")], schema))
    production = JudgePrompt(manifest, {"review": "outputs.answer"})
    questions = in_schema([question(KEY, "binary", WORDING)], fields, "judge")
    baseline = Baseline(manifest, production, questions, None)
    settings = Model(name=NAME, base_url=URL, temperature=0, max_reply_tokens=400, concurrency=1)
    policy = Judge(model=settings, few_shot_max=3, held_out_max=30, guideline_tokens=150)
    model, redactor = ChatModel(settings, tmp_path), Redactor(Redaction(), b"key")
    sets = build_sets(list(rated()), [], questions, production.view, policy)

    # Cut to what one core can read in minutes.
    lessons, tuning = sets.lessons[:16], sets.tuning[:10]
    learned, n_unsafe = distil(
        lessons, questions, production.view, model, redactor, policy.guideline_tokens
    )
    print(len(lessons), "lessons;", n_unsafe, "guidelines dropped; kept:", learned)
    manifests = variants(baseline, sets.few_shot, learned, [])
    way, taught = choose(manifests, baseline, tuning, model, print)
    candidate = JudgePrompt(taught, production.paths)
    runs = grade(sets.held_out, questions, production, candidate, model, print)
    decision = decide(list(runs.values()), questions, trial=1, max_rate_drop=policy.max_rate_drop)

    print(way, decision)
    assert decision.candidate[0].n_runs == 30
