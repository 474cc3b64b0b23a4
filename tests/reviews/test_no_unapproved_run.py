"""No ordering of reviews, edits, finals and policy changes lets an unapproved run through.

Each run gets its own random history, and Goldgate reads LangSmith several times along the way.
A third of the runs are in no queue. At the end, the rubric gains a key.
The oracle knows only who holds what answer now.
"""

import random
from dataclasses import dataclass, field

import pytest

from support.story import RUBRIC, Story

REVIEWERS = ("ann", "bob", "cat", "lead")
OLD, NEW = "correctness", "cites"
WEIGHTS = {
    "review": 10,
    "answer": 2,
    "complete": 1,
    "edit": 3,
    "delete": 3,
    "final": 3,
    "propose": 0.7,
    "praise": 1,
    "overrule": 0.4,
    "correct": 0.7,
    "exclude": 0.4,
}


@dataclass
class Said:
    id: str
    who: str
    key: str
    score: int | None


@dataclass
class History:
    run: dict
    item: dict | None
    said: list[Said] = field(default_factory=list)  # Least recently written or edited first.
    completed: set[str] = field(default_factory=set)

    def last(self, who, key):
        return max(
            (at for at, r in enumerate(self.said) if (r.who, r.key) == (who, key)), default=-1
        )

    def is_approved(self):
        latest = {(row.who, row.key): row for row in self.said}
        if not (self.item or any(row.key in (OLD, "note") for row in self.said)):
            return False  # Finals alone put no run in review.
        people = self.completed if self.item else REVIEWERS
        votes = {who: latest[who, OLD].score for who in people if (who, OLD) in latest}
        final = latest.get(("lead", f"{OLD}.final"))
        is_corrected = ("lead", "corrected_output.final") in latest
        if ("lead", "exclude.final") in latest and latest["lead", "exclude.final"].score == 1:
            return False
        doubts = [self.last(who, "corrected_output") for who in REVIEWERS if votes.get(who) != 0]
        doubts.append(self.last("judge", OLD))
        if not is_corrected and self.last("lead", f"{OLD}.final") < max(doubts):
            return False
        if final:
            return final.score == 1 or is_corrected
        others = [row.score for row in self.said if row.key == f"{OLD}.final"]
        scores = {*votes.values(), *others}
        return len(votes) >= 2 and len(scores) == 1 and (scores == {1} or is_corrected)


def act(rng, workspace, history):
    def write(who, key, score=None, **fields):
        row = {"run_id": history.run["id"], "session_id": history.run["project_id"], "key": key}
        by = None if who == "judge" else f"{who}@example.com"
        stored = workspace.add_feedback(row | {"score": score} | fields, by=by)
        history.said.append(Said(stored["id"], who, key, score))

    who, score = rng.choice(REVIEWERS), int(rng.random() < 0.85)
    [action] = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    if action in ("review", "answer"):
        write(who, OLD, score)
    if action in ("review", "complete") and history.item:
        workspace.complete_item(history.item["id"], f"{who}@example.com")
        history.completed.add(who)
    if action == "edit" and (scored := [row for row in history.said if row.score is not None]):
        row = rng.choice(scored)
        row.score = 1 - row.score
        workspace.edit_feedback(row.id, score=row.score)
        history.said.append(history.said.pop(history.said.index(row)))
    if action == "delete" and history.said:
        workspace.delete_feedback(history.said.pop(rng.randrange(len(history.said))).id)
    written = {
        "final": (who, f"{OLD}.final", {"score": score}),
        "propose": (who, "corrected_output", {"value": "better"}),
        "praise": (who, "note", {"comment": "Just as it should be."}),
        "overrule": (
            "judge",
            OLD,
            {"feedback_source": {"type": "model"}, "correction": {"score": 0}},
        ),
        "correct": ("lead", "corrected_output.final", {"value": "best"}),
        "exclude": ("lead", "exclude.final", {"score": 1}),
    }
    if action in written:
        who, key, fields = written[action]
        write(who, key, **fields)


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 12))]
)
def test_the_gate_lets_through_exactly_what_is_approved(stage, seed):
    # These reviewers do answer at random, which would rightly hold every run back.
    rng, story = random.Random(seed), Story(min_reliability=-1, reviews={"export_inline": 2})
    for name in REVIEWERS:
        story.person(name)
    histories = [
        History(run := story.run(), story.item(run) if n % 3 else None) for n in range(300)
    ]
    staged = stage(story)
    ever_approved, withdrawn = set(), set()

    def examples():
        return set(staged.ingest().column("select source_run_id from examples"))

    for _ in range(3):
        for history in rng.choices(histories, k=1100):
            act(rng, staged.workspace, history)
        approved = {history.run["id"] for history in histories if history.is_approved()}

        assert examples() == approved

        withdrawn |= ever_approved - approved
        ever_approved |= approved
    assert len(withdrawn) > 30, "the histories must also take approvals away"

    staged.use_policy(story.policy | {"rubric": RUBRIC | {NEW: {"scale": "binary"}}})
    assert examples() == approved
    # Nobody answers the new key, so what is reviewed from now on is incomplete.
    pending = set(staged.column("select run_id from review_states where state = 'pending'"))
    for history in rng.choices(histories, k=1100):
        if history.run["id"] in pending:
            act(rng, staged.workspace, history)
    would_pass = {history.run["id"] for history in histories if history.is_approved()}
    assert approved <= examples() < would_pass
