"""Guidelines and a trial with a real model. Opt in by serving one, as docs/measurements.md shows.

The trial's ratings are from HANNA's user study (Chhun, Suchanek and Clavel), in which three
participants said whether each of 100 explanations makes unsubstantiated claims. Their majority
stands in for a lead's decision. They gave no reasons, so guidelines are also distilled from
TofuEval (Tang and others, NAACL 2024), in which linguists said why a summary's sentence is wrong.
"""

import csv
import json
import os
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from random import Random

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
NOTES = FOLDER.parent / "tofueval_notes" / "notes.jsonl"
KEY, WORDING = "supported", "Does this review of a story back up each claim that it makes?"

pytestmark = pytest.mark.skipif(not URL, reason="set TRIAL_MODEL_URL to try a real model")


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


def served():
    limits = {"max_reply_tokens": 400, "concurrency": 1, "timeout_seconds": 3600}
    return Model(name=NAME, base_url=URL, temperature=0, **limits)


@pytest.mark.skipif(not NOTES.exists(), reason=f"{NOTES} is absent")
def test_a_real_model_distils_peoples_reasons(tmp_path):
    notes = Random(0).sample([json.loads(line) for line in NOTES.read_text().splitlines()], 16)
    lessons = [
        labelled(n, answer=row["output"], answers={KEY: 0.0}, reasons={KEY: row["note"]})
        for n, row in enumerate(notes)
    ]
    asked = question(KEY, "binary", "Is this sentence of a summary backed by its source?")
    model, redactor = ChatModel(served(), tmp_path), Redactor(Redaction(), b"key")

    learned, losses = distil(lessons, [asked], itemgetter("outputs"), model, redactor, 160)

    print(*learned, losses, sep="\n")
    assert len(list(tmp_path.iterdir())) == 2, "both replies were readable"


@pytest.mark.skipif(not FOLDER.is_dir(), reason=f"{FOLDER} is absent")
def test_a_real_model_learns_guidelines_and_stands_trial(tmp_path):
    fields = {KEY: {"type": "boolean"}}
    schema = {"title": "grade", "type": "object", "properties": fields, "required": [KEY]}
    manifest = dumpd(StructuredPrompt([("system", WORDING), ("human", "{review}")], schema))
    production = JudgePrompt(manifest, {"review": "outputs.answer"})
    questions = in_schema([question(KEY, "binary", WORDING)], fields, "judge")
    baseline = Baseline(manifest, production, questions, None)
    settings = served()
    policy = Judge(model=settings, few_shot_max=3, held_out_max=30, guideline_tokens=150)
    model, redactor = ChatModel(settings, tmp_path), Redactor(Redaction(), b"key")
    sets = build_sets(list(rated()), [], questions, production.view, policy)

    # Cut to what one core can read in minutes.
    lessons, tuning = sets.lessons[:16], sets.tuning[:10]
    learned, losses = distil(
        lessons, questions, production.values, model, redactor, policy.guideline_tokens
    )
    print(len(lessons), "lessons;", losses, "kept:", learned)
    manifests = variants(baseline, sets.few_shot, learned, [])
    way, taught = choose(manifests, baseline, tuning, model, print)
    candidate = JudgePrompt(taught, production.paths)
    runs = grade(sets.held_out, questions, production, candidate, model, print)
    decision = decide(list(runs.values()), questions, trial=1, max_rate_drop=policy.max_rate_drop)

    print(way, decision)
    assert decision.candidate[0].n_runs == 30
