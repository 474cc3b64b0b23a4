"""The production judges, pinned for one evaluation, with what is known of their errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from goldgate.api.failures import LangSmithFailure
from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.cases import Case
from goldgate.experiments.results import ASSERTION, RELIABLE, RUBRIC, JudgeRecord, Score
from goldgate.experiments.target import Attempt
from goldgate.judge.hub import Baseline, Hub
from goldgate.judge.questions import Answer, Question, read_reply
from goldgate.judge.roster import prompt_names
from goldgate.judge.variables import as_trajectory
from goldgate.policy.judge import THREAD_VIEWS
from goldgate.project import Project
from goldgate.services.models import REPLY_CACHE, ChatModel
from goldgate.tables.session import Row
from goldgate.traces.turn import Turn

_UNMEASURED: Row = {"verdict": "unmeasured", "tpr": None, "tnr": None}
_MEASURED = Path(__file__).with_name("queries") / "measured_judge.sql"
_DISCREDITED = ("unreliable", "drifting", "reversed")


@dataclass(frozen=True)
class Member:
    """One commit of one prompt."""

    baseline: Baseline
    model: ChatModel
    questions: dict[str, Question]
    """By the key of their scores, as `records` is."""
    records: dict[str, JudgeRecord]

    @property
    def judges_paths(self) -> bool:
        parts = self.baseline.prompt.parts
        return "trajectory" in parts and parts.isdisjoint({"outputs", *THREAD_VIEWS})

    def scores(self, case: Case, run: Attempt) -> dict[str, Score]:
        turn = Turn({"inputs": case.inputs, "outputs": run.outputs, "children": run.children})
        shown = {
            "inputs": case.inputs,
            "outputs": run.outputs,
            "trajectory": as_trajectory(run.trajectory.calls),
            "retrieved": turn.retrieved or None,
            "steps": turn.steps,
        }
        if variable := self.baseline.prompt.lacks(shown):
            why = f"the run has nothing for the judge's variable {variable}"
            return dict.fromkeys(self.questions, Score.unjudged(why))
        try:
            request = self.baseline.prompt.request(shown)
            answers = read_reply(self.model.ask([request])[0], self.baseline.questions)
        except GoldgateError as error:
            return {key: self._missing(key, str(error)) for key in self.questions}
        if None in answers.values():
            self.model.discard(request)  # Or no later evaluation could score this run.
        return {key: self._score(key, answers[q.key]) for key, q in self.questions.items()}

    def _score(self, key: str, answer: Answer | None) -> Score:
        judge = self.records[key]["judge"]
        if answer is None:
            return self._missing(key, f"{judge} gave no valid answer")
        return Score.unless(None if self.questions[key].passes(answer) else f"{judge} failed it")

    def _missing(self, key: str, why: str) -> Score:
        """A judge that could not have blocked must not do so by failing."""
        may_block = key.startswith(ASSERTION) or self.records[key]["verdict"] == RELIABLE
        return Score(None, why, is_unjudged=not may_block)


@dataclass(frozen=True)
class Panel:
    members: tuple[Member, ...] = ()
    notes: tuple[str, ...] = ()
    """Why any judge is absent."""

    @property
    def records(self) -> dict[str, JudgeRecord]:
        return {key: record for each in self.members for key, record in each.records.items()}

    @property
    def watches_steps(self) -> bool:
        return any(each.baseline.prompt.parts & {"retrieved", "steps"} for each in self.members)


def convene(project: Project, pinned: Mapping[str, JudgeRecord] | None = None) -> Panel:
    """`pinned` holds the baseline's judges. They serve again, so that the scores are comparable."""
    policy = project.policy
    settings = policy.judge.model or policy.evaluation.judge_model
    if not (settings and policy.evaluation.use_judges and policy.rubric):
        return Panel()
    model = ChatModel(settings, project.lake.root / REPLY_CACHE)
    members, notes = [], []
    for name in prompt_names(project):
        earlier = {key: each for key, each in (pinned or {}).items() if each["prompt"] == name}
        commit = next((each["commit"] for each in earlier.values()), None)
        try:
            hub = Hub(project, name)
            if commit := commit or hub.live_commit:
                baseline = hub.baseline(commit, [key.partition(".")[2] for key in earlier])
                members.append(_member(project, name, baseline, model, earlier))
        except (UsageError, LangSmithFailure) as error:
            if isinstance(error, LangSmithFailure) and error.status != HTTPStatus.FORBIDDEN:
                raise
            notes.append(f"The judge {name} is left out. {error}")
    return Panel(tuple(each for each in members if each.questions), tuple(notes))


def _member(
    project: Project,
    prompt: str,
    baseline: Baseline,
    model: ChatModel,
    earlier: Mapping[str, JudgeRecord],
) -> Member:
    if not baseline.commit:
        raise UsageError("Its commit is no longer in the Prompt Hub.")
    name = f"{prompt}:{baseline.commit[:8]}"
    # The error rates are those of the online evaluator's model.
    is_as_online = project.policy.judge.model is not None
    questions, records = {}, {}
    for question in baseline.questions:
        rules = question.rules
        if rules.categories and not rules.passing:  # It describes runs, and fails none.
            continue
        found = project.tables.rows(_MEASURED, key=question.key, commit=baseline.commit, name=name)
        # A machine in CI has no reviews, and goes by what the baseline recorded.
        before = (earlier.get(kind + question.key) for kind in (RUBRIC, ASSERTION))
        found += [dict(each) for each in before if each and each["model"] == model.name]
        measured = found[0] if found and is_as_online else _UNMEASURED
        is_critical = rules.assertion and measured["verdict"] not in _DISCREDITED
        key = (ASSERTION if is_critical else RUBRIC) + question.key
        questions[key] = question
        records[key] = JudgeRecord(
            judge=name,
            prompt=prompt,
            commit=baseline.commit,
            model=model.name,
            verdict=measured["verdict"],
            tpr=measured["tpr"],
            tnr=measured["tnr"],
        )
    return Member(baseline, model, questions, records)
