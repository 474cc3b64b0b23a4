"""The judge as it stands in the Prompt Hub: which commit is live, and what it is asked."""

from dataclasses import dataclass, replace
from functools import cached_property

from goldgate.api.prompts import Manifest
from goldgate.errors import UsageError, suggest
from goldgate.ingest.prompts import OWN_COMMIT_PREFIX, PromptHistory
from goldgate.judge.prompt import JudgePrompt, runs_shown, starter
from goldgate.judge.questions import Question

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

    @cached_property
    def own_commits(self) -> dict[str, Manifest]:
        ours = (
            commit for commit in self._commits if commit.description.startswith(OWN_COMMIT_PREFIX)
        )
        return {commit.hash: self.prompts.pull(self.name, commit.hash) or {} for commit in ours}

    def shown_runs(self) -> set[str]:
        """The runs in any version of the prompt, which the hub knows even if the lake is lost."""
        return {run_id for each in self.own_commits.values() for run_id in runs_shown(each)}

    def baseline(self) -> Baseline:
        """The commit tagged as production, or else people's latest, or else a new prompt."""
        newest = next((commit.hash for commit in self.peoples_commits), None)
        commit = self.production.commit_hash if self.production else newest
        if not (commit and (manifest := self.prompts.pull(self.name, commit))):
            return self.from_rubric()
        prompt = JudgePrompt(manifest, self._settings.variables)
        return Baseline(manifest, prompt, self._questions_of(prompt), commit)

    def from_rubric(self) -> Baseline:
        questions = self._chosen or self._judged or list(self._questions.values())
        manifest = starter(questions, list(self._settings.variables))
        return Baseline(manifest, JudgePrompt(manifest, self._settings.variables), questions, None)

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
        for evaluator, follows in self.prompts.followers(self.name).items():
            if follows in ("latest", self._settings.candidate_tag):
                return f"The evaluator {evaluator!r} follows {follows!r}. Have it follow {tag!r}."
        return None

    def _questions_of(self, prompt: JudgePrompt) -> list[Question]:
        fields = (prompt.schema or {}).get("properties", {})
        named = [question for question in self._questions.values() if question.field in fields]
        questions = self._chosen or named or self._judged or list(self._questions.values())
        missing = [question.field for question in questions if question.field not in fields]
        if fields and missing and not (len(questions) == 1 and "score" in fields):
            raise UsageError(
                f"The output schema of {self.name} has no {missing[0]!r}. List the rubric keys "
                "that it scores under judge.keys, and give any other name under the key's `judge`."
            )
        types = {name: field.get("type") for name, field in fields.items()}
        return [
            replace(q, takes_booleans=types.get(q.field, types.get("score")) == "boolean")
            for q in questions
        ]

    @cached_property
    def _questions(self) -> dict[str, Question]:
        wording = dict(self._project.tables.query(_WORDING).fetchall())
        rubric = self._project.policy.rubric
        return {key: Question(key, rules, wording.get(key) or "") for key, rules in rubric.items()}

    @property
    def _chosen(self) -> list[Question]:
        for key in self._settings.keys:
            if key not in self._questions:
                raise UsageError(
                    f"judge.keys: {key!r} is not in the rubric. {suggest(key, self._questions)}"
                )
        return [self._questions[key] for key in dict.fromkeys(self._settings.keys)]

    @property
    def _judged(self) -> list[Question]:
        written = self._project.tables.value(
            "select list(distinct key) from feedback where role = 'judge'"
        )
        return [q for q in self._questions.values() if q.field in (written or ())]
