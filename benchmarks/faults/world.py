"""A small simulated workspace over two days, and the kinds of LangSmith that it runs on."""

from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from typing import Any

from tests.support.story import Story, days_ago, uid

from goldgate.sandbox import Scenario, Switches
from goldgate.sandbox.workspace import Workspace

CANARY = "zebrafinch"
"""A word in every trace and comment, which no log or message may repeat."""
LEAD = "lead@example.com"
FORGOTTEN = uid("run", "kept")
"""An example on both days, until an accident's history forgets it."""
FORGOTTEN_REPLY = f"{CANARY} reply to kept"
PROFILES = 8

_OTHER_SETTINGS: dict[str, list[Any]] = {
    "retry_after": [False],
    "run_order": ["oldest_first"],
    "empty_pages": [True],
    "arrival_lag_seconds": [0.3],
    "feedback_time_bounds": [False],
    "feedback_ties": ["unstable", "unstable", "id_ascending"],
    "repeated_feedback_id": ["overwrite"],
    "edits_in_place": [False],
    "feedback_expires": [False],
    "multi_reviewer": [False],
    "open_status": [False],
    "repeated_queue_add": ["ignore"],
    "completed_by_id": ["user_id", "id"],
    "items_expire": [True],
    "finals_name_author": [True],
    "finals_keep_id": [False],
    "queue_patch_resets": [False],
    "example_metadata_merges": [True],
    "source_run_required": [True],
}


def switches(profile: int) -> Switches:
    """Profile 0 is the default. Each switch is thrown in a different four of the other seven.

    Any two switches therefore meet in all four ways: neither thrown, either one, and both.
    """
    fours = combinations(range(1, PROFILES), PROFILES // 2)
    thrown = {
        name: others[four.index(profile) % len(others)]
        for (name, others), four in zip(_OTHER_SETTINGS.items(), fours, strict=False)
        if profile in four
    }
    return replace(Switches(), **thrown)


def first_day() -> Story:
    story = Story(days=4, write=True)
    story.policy["queues"].append({"name": "Leads", "role": "adjudication"})

    story.queue("Sample", role="calibration", reviewers=2)

    def reviewed(
        name: str, question: str = "", age: int = 2, queue: str = "Review", **scores: int
    ) -> dict[str, Any]:
        content = {
            "inputs": {"question": f"{CANARY} {question or name}"},
            "outputs": {"answer": f"{CANARY} reply to {name}"},
        }
        run = story.run(name, age, **content)
        for who, score in scores.items():
            story.feedback(run, "correctness", score, who, id=uid(who, name), comment=CANARY)
        story.item(run, scores, queue, id=uid("item", name))
        return run

    for name in ("kept", "edited", "deleted", "corrected"):
        reviewed(name, ann=1, bob=1)
    for name in ("disputed", "settled", "reversed"):
        reviewed(name, ann=1, bob=0)
    reviewed("failing", ann=0, bob=0)
    reviewed("held out", queue="Sample", ann=1, bob=1)
    reviewed("pending")
    reviewed("expiring", age=4, ann=1, bob=1)
    reviewed("understudy", "one question", age=4, ann=1, bob=1)
    star = reviewed("star", "one question", ann=0, bob=0)
    story.feedback(star, "corrected_output.final", by="lead", value=CANARY, id=uid("star's final"))

    # Past the look-back and in no queue, so that a read of its day that is lost stays lost.
    story.feedback(story.run("old", age=4), "correctness", 1, source="model")

    # More rows of one instant than a page holds, so that only offsets reach them.
    busy = story.run("busy")
    instant = busy["start_time"].removesuffix("Z")
    for _ in range(130):
        story.feedback(busy, "correctness", 1, source="model", created_at=instant)
    return story


def open_first_day(workspace: Workspace) -> None:
    workspace.set_final(uid("item", "reversed"), "correctness", LEAD, days_ago(1), score=1)


def live_second_day(workspace: Workspace) -> None:
    """Examples come, go and change. One comes from a run that has just expired."""
    now = days_ago(0)
    times = dict.fromkeys(("created_at", "modified_at"), now.isoformat())

    def answer(run: str, key: str, by: str, **fields: Any) -> None:
        workspace.add_feedback({"run_id": uid("run", run), "key": key, **times, **fields}, by)

    with workspace.lock:
        workspace.edit_feedback(uid("bob", "edited"), score=0, modified_at=now.isoformat())
        workspace.delete_feedback(uid("bob", "deleted"))
        workspace.delete_feedback(uid("star's final"))
        answer("corrected", "corrected_output.final", LEAD, value=f"A better {CANARY}")
        workspace.set_final(uid("item", "settled"), "correctness", LEAD, now, score=1)
        workspace.set_final(uid("item", "reversed"), "correctness", LEAD, now, score=0)
        for reviewer in ("ann@example.com", "bob@example.com"):
            answer("pending", "correctness", reviewer, score=1)
            workspace.complete_item(uid("item", "pending"), reviewer, now)
        workspace.expire(days_ago(3))


def passing_row(workspace: Workspace) -> dict[str, Any]:
    """Adds a row among the busy run's, which moves the rest between pages until it is deleted."""
    with workspace.lock:
        [like, *_] = workspace.feedback.having("run_id", uid("run", "busy"))
        return workspace.add_feedback({key: like[key] for key in like.keys() - {"id"}})


def as_scenario(workspace: Workspace) -> Scenario:
    """All but the datasets and the prompts."""
    collections = {
        "projects": workspace.projects,
        "members": workspace.members,
        "queues": workspace.queues,
        "feedback_configs": workspace.feedback_configs,
        "runs": workspace.runs.rows,
        "feedback": workspace.feedback.rows,
        "queue_items": workspace.items.rows,
    }
    return Scenario(**{name: deepcopy(list(rows.values())) for name, rows in collections.items()})
