"""A judge as it stands in the Prompt Hub: which commit is live, and what it is asked."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from goldgate.api.evaluators import LATEST, evaluators
from goldgate.api.prompts import Manifest
from goldgate.errors import UsageError, suggest
from goldgate.ingest.prompts import OWN_COMMIT_PREFIX, PromptHistory
from goldgate.judge.prompt import JudgePrompt, runs_behind, runs_shown, starter
from goldgate.judge.questions import Question
from goldgate.judge.schemas import in_schema
from goldgate.judge.variables import from_evaluator
from goldgate.policy.judge import THREAD_VIEWS
from goldgate.project import Project

_WORDING = "select key, min(wording) from stg_questions group by key"


@dataclass(frozen=True)
class Baseline:
    """The judge that a candidate is made from, and has to beat."""

    manifest: Manifest
    prompt: JudgePrompt
    questions: list[Question]
    commit: str | None
    """None for a prompt that is started from the rubric."""


class Hub(PromptHistory):
    """Adds what the prompt says, and the commits that Goldgate makes of it."""

    def __init__(self, project: Project, name: str) -> None:
        super().__init__(project.api, project.policy, name, evaluators(project.api, project.id))
        self._project = project

    @cached_property
    def own_commits(self) -> dict[str, Manifest]:
        ours = (
            commit for commit in self.commits if commit.description.startswith(OWN_COMMIT_PREFIX)
        )
        return {commit.hash: self.prompts.pull(self.name, commit.hash) or {} for commit in ours}

    def shown_runs(self) -> set[str]:
        """The runs that any version of the prompt shows."""
        return {run_id for each in self.own_commits.values() for run_id in runs_shown(each)}

    def taught_runs(self) -> set[str]:
        """The runs behind any version, which the hub knows even if the lake is lost."""
        return {run_id for each in self.own_commits.values() for run_id in runs_behind(each)}

    def baseline(self, commit: str | None = None, keys: Collection[str] = ()) -> Baseline:
        """That commit, or else the live one, or else a new prompt. `keys` are those it scores."""
        commit = commit or self.live_commit
        if not (commit and (manifest := self.prompts.pull(self.name, commit))):
            return self.from_rubric()
        mapped = from_evaluator(self.evaluator.variables) if self.evaluator else {}
        prompt = JudgePrompt(manifest, mapped | self._settings.variables)
        if self._policy.dataset.thread_input == "last_message" and prompt.parts & {*THREAD_VIEWS}:
            raise UsageError(
                f"{self.name} judges whole conversations, but `dataset.thread_input: last_message` "
                "would show it one turn. Remove that setting."
            )
        return Baseline(manifest, prompt, self._questions_of(prompt, keys), commit)

    def from_rubric(self) -> Baseline:
        questions = self._chosen or self._judged or list(self._questions.values())
        manifest = starter(questions, list(self._settings.variables))
        prompt = JudgePrompt(manifest, self._settings.variables)
        return Baseline(manifest, prompt, self._questions_of(prompt), None)

    def commit(self, manifest: Manifest, about: str) -> str:
        """Content that has been committed before makes no new commit."""
        return self.commit_of(manifest) or self.prompts.commit(
            self.name, manifest, OWN_COMMIT_PREFIX + about
        )

    def commit_of(self, manifest: Manifest) -> str | None:
        return next((hash_ for hash_, each in self.own_commits.items() if each == manifest), None)

    def why_unsafe_to_commit(self) -> str | None:
        """Whatever follows the latest commit would put an untried candidate live."""
        tag = self._settings.production_tag
        if self.peoples_commits and not self.production:
            return (
                f"{self.name} has no {tag!r} tag, so its latest commit may be the live one. "
                f"Tag the live commit {tag!r}, and have your evaluator follow that tag."
            )
        for each in self.followers:
            if each.follows in (LATEST, self._settings.candidate_tag):
                return (
                    f"The evaluator {each.name!r} follows {each.follows!r}. Have it follow {tag!r}."
                )
        return None

    def _questions_of(self, prompt: JudgePrompt, keys: Collection[str] = ()) -> list[Question]:
        fields = (prompt.schema or {}).get("properties", {})
        keys = {*keys, *(question.key for question in self._chosen)}
        named = [q for q in self._questions.values() if q.key in keys or q.field in fields]
        return in_schema(named or self._judged or list(self._questions.values()), fields, self.name)

    @cached_property
    def _questions(self) -> dict[str, Question]:
        wording = dict(self._project.tables.query(_WORDING).fetchall())
        rubric, keys = self._policy.rubric, self._policy.judge_prompts[self.name]
        return {key: Question(key, rubric[key], wording.get(key) or "") for key in keys}

    @property
    def _chosen(self) -> list[Question]:
        """Those that the policy ties to this prompt by name."""
        rubric, listed = self._policy.rubric, self._settings.keys
        for key in listed:
            if key not in rubric:
                raise UsageError(
                    f"judge.keys: {key!r} is not in the rubric. {suggest(key, rubric)}"
                )
        return [q for q in self._questions.values() if q.rules.judge.prompt or q.key in listed]

    @property
    def _judged(self) -> list[Question]:
        written = self._project.tables.value(
            "select list(distinct key) from feedback where role = 'judge'"
        )
        return [q for q in self._questions.values() if q.field in (written or ())]
