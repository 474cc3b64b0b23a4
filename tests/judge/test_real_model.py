"""A trial against a real model. Opt in by serving one, as docs/judge.md shows."""

import os
import random

import pytest

from goldgate.judge.examples import example_block
from goldgate.judge.grading import grade
from goldgate.judge.promotion import decide
from goldgate.judge.prompt import JudgePrompt, starter, with_examples
from goldgate.judge.sides import build_sets
from goldgate.policy.judge import Judge, Model
from goldgate.services.models import ChatModel
from support.judging import labelled, question

URL = os.environ.get("TRIAL_MODEL_URL")
NAME = os.environ.get("TRIAL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
QUESTIONS = [question("correct", "binary", "Is the sum right?")]


def sums(count):
    """Simulated runs, of which every other one gives a wrong total."""
    rng = random.Random(0)
    for number, pair in enumerate(rng.sample(range(100), count)):
        a, b = divmod(pair, 10)
        total = a + b + (number % 2 and rng.randint(1, 9))
        yield labelled(
            number,
            f"What is {a}+{b}?",
            str(total),
            passes=total == a + b,
            reasons={"correct": f"{a} + {b} is {a + b}."},
            is_calibration=True,
        )


@pytest.mark.skipif(not URL, reason="set TRIAL_MODEL_URL to try a real model")
def test_a_real_model_stands_trial(tmp_path):
    manifest = starter(QUESTIONS)
    production = JudgePrompt(manifest, {})
    policy = Judge(few_shot_max=6, held_out_max=40)
    sets = build_sets(list(sums(70)), [], QUESTIONS, production.view, policy)
    block = example_block(sets.few_shot, QUESTIONS, production.view)
    candidate = JudgePrompt(with_examples(manifest, block, []), {})
    settings = Model(name=NAME, base_url=URL, temperature=0, max_reply_tokens=96, concurrency=2)
    model = ChatModel(settings, tmp_path)

    runs = grade(sets.held_out, QUESTIONS, production, candidate, model, print)
    decision = decide(list(runs.values()), QUESTIONS, trial=1, max_rate_drop=policy.max_rate_drop)

    print(decision)
    assert len(list(tmp_path.iterdir())) == 80
    assert decision.production[0].n_unreadable + decision.candidate[0].n_unreadable < 80
