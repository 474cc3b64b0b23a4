"""Sends real traces to a sandbox, and gathers them, with simulated reviews, into a scenario."""

from contextlib import ExitStack
from dataclasses import dataclass
from uuid import uuid4

import langsmith

from goldgate.sandbox import Sandbox, Scenario
from support.story import Story, uid

REVIEWERS = ("ann", "bob")


@dataclass
class RoughWorkspace:
    scenario: Scenario
    policies: dict[str, dict]
    """By project."""
    runs: dict[str, str]
    """The id of each labelled root run."""


class Recording(ExitStack):
    def __init__(self, policies):
        super().__init__()
        self.story = story = Story()
        names = [policy["project"] for policy in policies]
        story.scenario.projects = [{"id": uid("project", name), "name": name} for name in names]
        story.scenario.queues, story.policy["queues"] = [], []
        for name in names:
            story.queue(name, reviewers=len(REVIEWERS))
        policies = {
            policy["project"]: story.policy | {"queues": [queue]} | policy
            for policy, queue in zip(policies, story.policy["queues"], strict=True)
        }
        self.workspace = RoughWorkspace(story.scenario, policies, {})
        self.sandbox = self.enter_context(Sandbox(Scenario(projects=story.scenario.projects)))
        self.client = langsmith.Client(api_url=self.sandbox.url, api_key="any")
        self.callback(self.client.close)
        self.callback(self._gather)
        self.reviews = []

    def project(self, name):
        return Traffic(self, name)

    def _gather(self):
        self.client.flush()
        runs = self.sandbox.workspace.runs.rows
        self.story.scenario.runs += runs.values()
        for queue, run_id, scores, as_thread in self.reviews:
            self._review(queue, runs[run_id], scores, as_thread)

    def _review(self, queue, run, scores, as_thread):
        subject, item = {"session_id": run["project_id"]}, {"project_id": run["project_id"]}
        if as_thread:
            subject |= {"run_id": None, "trace_id": None, "feedback_thread_id": run["thread_id"]}
            item |= {"item_type": "THREAD", "run_id": None, "thread_id": run["thread_id"]}
        for reviewer, score in zip(REVIEWERS, scores, strict=True):
            self.story.feedback(run, "correctness", score, by=reviewer, **subject)
        self.story.item(run, REVIEWERS, queue, **item)


class Traffic:
    """One project's share of a recording."""

    def __init__(self, recording, project):
        self._recording, self._project = recording, project
        self.story = recording.story

    def send(self, label, app, inputs, thread=None, review="run", scores=(1, 1)):
        """Invokes `app`. `review` says how the turn is queued: as a `run`, a `thread`, or not."""
        run_id, recording = uuid4(), self._recording
        config = {"run_id": run_id}
        if thread:
            config |= {"configurable": {"thread_id": thread}, "metadata": {"thread_id": thread}}
        assert label not in recording.workspace.runs
        recording.workspace.runs[label] = str(run_id)
        if review:
            recording.reviews.append((self._project, str(run_id), scores, review == "thread"))
        with langsmith.tracing_context(
            enabled=True, client=recording.client, project_name=self._project
        ):
            return app.invoke(inputs, config)
