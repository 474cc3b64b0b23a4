"""The billing desk: reviews as a busy team leaves them. Its runs are made up, and not traced.

Most runs have one review, many of them inline. Three judges write under their own keys, one of them
from a script and one on a child run. Users give thumbs and stars.
"""

import random

from support.story import uid

NAME = "billing"
POLICY = {"project": NAME}
N_RUNS = 150
PRAISE, REASON = "Nice, just as it should be", "Should have quoted the fee"


def play(traffic):
    add_to(traffic.story, uid("project", NAME), NAME)


def add_to(story, project_id, queue):
    """`queue` gets a fair rule and, beside it, one that sends it the runs with errors."""
    rng, ours = random.Random(0), {"session_id": project_id}
    rule = {"add_to_annotation_queue_id": uid("queue", queue), **ours}
    fair, selective = uid("rule", "fair"), uid("rule", "errors")
    evaluator = {
        "hub_ref": "eval-hallucination:latest",
        "schema": {"properties": {"hallucination": {}}},
    }
    story.scenario.rules += [
        rule | {"id": fair, "display_name": "One in two", "sampling_rate": 0.5},
        rule | {"id": selective, "display_name": "Errors", "filter": 'eq(status, "error")'},
        ours | {"display_name": "Made up?", "evaluators": [{"structured": evaluator}]},
    ]
    [form] = (each for each in story.scenario.queues if each["name"] == queue)
    form["num_reviewers_per_item"] = 1
    form["rubric_items"] = [{"feedback_key": "names_the_invoice", "is_assertion": True}]

    def noisy(truth):
        return truth != (rng.random() < 0.1)

    for number in range(N_RUNS):
        metadata = {
            "app_version": f"2.{number // 50}",
            "intent": ("refund", "invoice", "plan")[number % 3],
            "user_tier": rng.choice(("free", "paid")),
            "user_id": f"u{number % 7}",
            "ls_provider": "simulated",
        }
        run = story.run(f"bill {number}", 1 + number % 4, project_id=project_id, metadata=metadata)
        step = story.run(
            age=1 + number % 4, project_id=project_id, is_root=False, trace_id=run["id"]
        )
        correct, grounded, polite = rng.random() < 0.7, rng.random() < 0.7, rng.randint(1, 5)
        story.feedback(
            run,
            "hallucination",
            source="auto_eval",
            value="no" if noisy(grounded) else "Yes",
            **ours,
        )
        story.feedback(run, "check_7", int(noisy(correct)), source="api", **ours)
        story.feedback(
            step, "tone_grade", 20 * polite - rng.randrange(20), source="auto_eval", **ours
        )
        if number % 4 == 0:
            story.feedback(run, "liked", int(noisy(correct)), source="api", **ours)
            story.feedback(run, "stars", rng.randint(1, 5), source="api", **ours)
        if number % 5 == 4:
            continue
        who = rng.choice(("ann", "bob", "cat"))
        for key, score in (
            ("correctness", correct),
            ("grounded", grounded),
            ("politeness", polite),
        ):
            story.feedback(run, key, int(score), by=who, **ours)
        story.feedback(run, "note", by=who, comment=PRAISE if correct else REASON, **ours)
        if number % 5 < 3:
            by = selective if number % 25 == 0 else fair
            story.item(run, [who], queue, project_id=project_id, source_rule_id=by)
