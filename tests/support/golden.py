"""Looks at, and meddles with, a stage's regression dataset through the SDK."""

from goldgate.api.datasets import Datasets
from goldgate.datasets.publication import publish
from goldgate.reviews.rereading import read_decisions
from support.story import Story, uid

NAME = "app-golden"


def writing_story(**policy):
    story = Story(**{"write": True, "dataset": {"holdout_share": 0}, **policy})
    story.queue("Leads", role="adjudication")
    return story


def examples(staged, name=NAME, as_of=None):
    datasets = Datasets(staged.project.api.client)
    return datasets.examples(dataset_id, as_of) if (dataset_id := datasets.find(name)) else {}


def approved(staged):
    """What readers of the tag see: the example's id and content, by source run."""
    tagged = examples(staged, as_of="latest-approved")
    by_run = {example.source_run_id: (id_, example) for id_, example in tagged.items()}
    assert len(by_run) == len(tagged)
    return by_run


def follow(staged):
    """What the sensor's job does to the dataset."""
    read_decisions(staged.project)
    return publish(staged.project)


def decide(staged, run, key, by="lead@example.com", **answer):
    row = {"run_id": run["id"], "key": f"{key}.final", **answer}
    return staged.workspace.add_feedback(row, by=by)


def writes(staged):
    """The requests that changed something, since the last call."""
    requests = [r for r in staged.sandbox.requests if r.method != "GET" and "query" not in r.path]
    staged.sandbox.requests.clear()
    return requests


def open_runs(staged, queue):
    items = staged.workspace.items.rows.values()
    held = (i for i in items if i["queue_id"] == uid("queue", queue) and i["status"] == "open")
    return sorted(item.get("run_id") or item["thread_id"] for item in held)


def answers_of(story, run):
    return [row for row in story.scenario.feedback if row["run_id"] == run["id"]]
