"""No ordering of reviews, edits, deletions and finals lets an unapproved run through.

Each run gets its own random history, and Goldgate reads LangSmith several times along the way.
The oracle knows only who holds what answer now.
"""

import random
from dataclasses import dataclass, field

import pytest

from support.story import Story

REVIEWERS = ("ann", "bob", "cat", "lead")


@dataclass
class Said:
    id: str
    who: str
    key: str
    score: int | None


@dataclass
class History:
    run: dict
    item: dict
    said: list[Said] = field(default_factory=list)  # Least recently written or edited first.
    completed: set[str] = field(default_factory=set)

    def is_approved(self):
        latest = {(row.who, row.key): row.score for row in self.said}
        if latest.get(("lead", "exclude.final")) == 1:
            return False
        votes = [
            latest[who, "correctness"] for who in self.completed if (who, "correctness") in latest
        ]
        order = [(row.who, row.key) for row in self.said]
        is_corrected = ("lead", "corrected_output.final") in latest
        final = latest.get(("lead", "correctness.final"))
        proposals = [at for at, (_, key) in enumerate(order) if key == "corrected_output"]
        finals = [at for at, said in enumerate(order) if said == ("lead", "correctness.final")]
        if proposals and not is_corrected and max(finals, default=-1) < max(proposals):
            return False
        if final is not None:
            return final == 1 or is_corrected
        others = [row.score for row in self.said if row.key == "correctness.final"]
        return len(votes) >= 2 and len({*votes, *others}) == 1 and (votes[0] == 1 or is_corrected)


def act(rng, workspace, history):
    def write(who, key, score=None, **fields):
        row = {"run_id": history.run["id"], "session_id": history.run["project_id"], "key": key}
        stored = workspace.add_feedback(row | {"score": score} | fields, by=f"{who}@example.com")
        history.said.append(Said(stored["id"], who, key, score))

    who, score = rng.choice(REVIEWERS), int(rng.random() < 0.85)
    [action] = rng.choices(
        [
            "review",
            "answer",
            "complete",
            "edit",
            "delete",
            "final",
            "propose",
            "correct",
            "exclude",
        ],
        [10, 2, 1, 3, 3, 3, 0.7, 0.7, 0.4],
    )
    if action in ("review", "answer"):
        write(who, "correctness", score)
    if action in ("review", "complete"):
        workspace.complete_item(history.item["id"], f"{who}@example.com")
        history.completed.add(who)
    if action == "edit" and (scored := [row for row in history.said if row.score is not None]):
        row = rng.choice(scored)
        row.score = 1 - row.score
        workspace.edit_feedback(row.id, score=row.score)
        history.said.append(history.said.pop(history.said.index(row)))
    if action == "delete" and history.said:
        workspace.delete_feedback(history.said.pop(rng.randrange(len(history.said))).id)
    if action == "final":
        write(who, "correctness.final", score)
    if action == "propose":
        write(who, "corrected_output", value="better")
    if action == "correct":
        write("lead", "corrected_output.final", value="best")
    if action == "exclude":
        write("lead", "exclude.final", 1)


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 12))]
)
def test_the_gate_lets_through_exactly_what_is_approved(stage, seed):
    # These reviewers do answer at random, which would rightly hold every run back.
    rng, story = random.Random(seed), Story(min_reliability=-1)
    for name in REVIEWERS:
        story.person(name)
    histories = [History(run := story.run(), story.item(run)) for _ in range(300)]
    staged = stage(story)
    ever_approved, withdrawn = set(), set()

    for _ in range(4):
        for history in rng.choices(histories, k=900):
            act(rng, staged.workspace, history)
        approved = {history.run["id"] for history in histories if history.is_approved()}

        assert set(staged.ingest().column("select source_run_id from examples")) == approved

        withdrawn |= ever_approved - approved
        ever_approved |= approved
    assert len(withdrawn) > 30, "the histories must also take approvals away"
