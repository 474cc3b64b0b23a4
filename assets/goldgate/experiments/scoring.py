"""Scores one run. The path and the answer have separate keys, so that neither hides the other."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.answers.verdict import score_reply
from goldgate.experiments.cases import Case
from goldgate.experiments.judges import Judges
from goldgate.experiments.panel import Member, Panel
from goldgate.experiments.results import (
    ANSWER,
    ASSERTION,
    COMPLETED,
    INVARIANT,
    PATH,
    RELIABLE,
    REPLAY,
    JudgeRecord,
    Score,
)
from goldgate.experiments.target import Attempt
from goldgate.policy import Policy
from goldgate.redaction import Author, Part, Redactor
from goldgate.services.models import REPLY_CACHE
from goldgate.traces.calls import equal
from goldgate.traces.identity import without_envelopes
from goldgate.traces.pauses import awaited_calls
from goldgate.trajectories.functions import load_function
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.matching import mismatch

_LONGEST_MESSAGE = 300


class Scorer:
    def __init__(self, policy: Policy, redactor: Redactor, panel: Panel | None = None) -> None:
        self._redactor, self.panel = redactor, panel or Panel()
        self._policy, self._settings = policy.trajectories, policy.evaluation
        self._invariants = Invariants(policy.trajectories, policy.folder)
        self.model = policy.evaluation.judge_model or policy.judge.model
        self._judges = Judges(self.model, policy.data_dir / "lake" / REPLY_CACHE)
        answer = policy.evaluation.answer
        self._own_scorer = load_function(answer, policy.folder) if ":" in answer else None
        self._path_judge = next((each for each in self.panel.members if each.judges_paths), None)
        taken = {
            question.key for each in self.panel.members for question in each.questions.values()
        }
        self._assertions = {
            key: rules.description or key.replace("_", " ")
            for key, rules in policy.rubric.items()
            if rules.assertion and key not in taken
        }

    @property
    def records(self) -> dict[str, JudgeRecord]:
        """Who grades each rubric key."""
        if not self.model:
            return {}
        plain = JudgeRecord(
            judge=self.model.name,
            prompt=None,
            commit=None,
            model=self.model.name,
            verdict="unmeasured",
            tpr=None,
            tnr=None,
        )
        return self.panel.records | {ASSERTION + key: plain for key in self._assertions}

    def connect(self) -> None:
        self._judges.connect()
        for member in self.panel.members:
            member.model.connect()

    def judge_calls(self, case: Case) -> int:
        """The most that one run of the case can cost."""
        is_path_judged = bool(case.reference and case.reference.match == "judge")
        if is_path_judged := is_path_judged and not self._path_judge:
            self._judges.require_path_judge()
        n_claims = len(self._claims(case)) if self.model else 0
        is_answer_judged = self._settings.answer == "judge" and case.has_answer
        return is_path_judged + is_answer_judged + n_claims + len(self.panel.members)

    def score(self, case: Case, run: Attempt) -> dict[str, Score]:
        scores = {
            COMPLETED: Score.unless(self._failure(case, run)),
            REPLAY: Score.unless(run.replay_fault),
        }
        # What a run did before it crashed was still done.
        for check in self._invariants.check(run.trajectory):
            scores[INVARIANT + check.name] = Score.unless(check.reason)
        judged: dict[str, Score] = {}
        for member in () if run.failure else self.panel.members:
            judged |= member.scores(case, run)
        scorers: dict[str, Callable[[], Score]] = {}
        if case.has_answer:
            scorers[ANSWER] = partial(self._answer, case, run)
        if case.reference:
            scorers[PATH] = partial(self._path, case, run, judged)
        for key, claim in self._claims(case).items():
            scorers[ASSERTION + key] = partial(self._claim, claim, case, run)
        scorers |= {key: partial(judged.__getitem__, key) for key in self.panel.records}
        for key, scorer in scorers.items():
            try:
                scores[key] = _after_crash(key, case, run) if run.failure else scorer()
            except Exception as error:  # No score, which no comparison takes for a pass.
                cause = error if isinstance(error, GoldgateError) else type(error).__name__
                scores[key] = Score(None, f"the scorer failed: {cause}")
        return scores

    def _claims(self, case: Case) -> dict[str, str]:
        return self._assertions | case.claims

    def _claim(self, claim: str, case: Case, run: Attempt) -> Score:
        if not self.model:
            return Score.unjudged("an assertion needs evaluation.judge_model")
        reply = run.trajectory.reply or run.outputs
        is_met = self._judges.is_met(claim, case.inputs, run.trajectory.calls, reply)
        return Score.unless(None if is_met else "the judge found that it does not hold")

    def _failure(self, case: Case, run: Attempt) -> str | None:
        if not run.message:
            return run.failure
        # The message may quote the example's surrogates, which must stay as the example has them.
        part = Part("", [case.inputs, run.message], Author.PERSON)
        [(_, message)] = self._redactor.redact_trace([part], is_redacted=True).values()
        line = " ".join(message.split())[:_LONGEST_MESSAGE]
        return run.failure if self._redactor.scan(line) else f"{run.failure}: {line}"

    def _path(self, case: Case, run: Attempt, judged: Mapping[str, Score]) -> Score:
        assert case.reference
        mode, expected = case.reference.match, case.reference.calls
        found = mismatch(
            run.trajectory.calls, expected, "strict" if mode == "judge" else mode, self._policy
        )
        if found and mode == "judge" and self._path_judge:
            return _path_by(self._path_judge, judged, found.reason)
        if found and mode == "judge":
            is_valid = self._judges.is_valid_path(case.inputs, run.trajectory.calls, expected)
            return Score.unless(None if is_valid else f"the judge refused it ({found.reason})")
        return Score.unless(found.reason if found else None)

    def _answer(self, case: Case, run: Attempt) -> Score:
        if self._own_scorer:
            value = float(self._own_scorer(run.outputs, case.expected_outputs))
            if not 0 <= value <= 1:
                raise UsageError(f"{self._settings.answer} must return a score from 0 to 1.")
            return Score(round(value, 4))
        reply = run.trajectory.reply
        expected = case.reference_reply
        if not expected and awaited_calls(case.expected_outputs):
            is_waiting = bool(awaited_calls(run.outputs))
            return Score.unless(None if is_waiting else "goes on where the reference waits")
        if self._settings.answer == "judge":
            texts = (reply or run.outputs, expected or case.expected_outputs)
            is_right = self._judges.is_right_answer(case.inputs, *texts)
            return Score.unless(
                None if is_right else "the judge found that it differs in substance"
            )
        if self._settings.answer == "words" and expected:
            score = score_reply(reply, expected)
            if score.value == 1 and _figures(run.outputs) != _figures(case.expected_outputs):
                return Score.unjudged("has the same words, but another number or flag beside them")
            return score
        is_same = equal(without_envelopes(run.outputs), without_envelopes(case.expected_outputs))
        if self._settings.answer == "exact" and expected:
            is_same = reply.split() == expected.split()
        return Score.unless(None if is_same else "differs from the reference")


def _after_crash(key: str, case: Case, run: Attempt) -> Score:
    """A rubric's assertion covers every example, and must not make each crash critical."""
    if key.startswith(ASSERTION) and key.removeprefix(ASSERTION) not in case.claims:
        return Score.unjudged("the run did not complete")
    return Score.unless(run.failure)


def _path_by(judge: Member, judged: Mapping[str, Score], difference: str) -> Score:
    """The production judge's word on a path that differs. Only a reliable one's refusal counts."""
    doubts = {key: judged[key] for key in judge.records if judged[key].value != 1}
    for key, score in doubts.items():
        if judge.records[key]["verdict"] == RELIABLE:
            return score._replace(reason=f"{score.reason} ({difference})")
    reasons = (f"{score.reason}, but is not known to be reliable" for score in doubts.values())
    return next(map(Score.unjudged, reasons), Score(1.0))


def _figures(outputs: dict[str, Any]) -> dict[str, Any]:
    """Fields such as `total` or `is_approved`, which are no part of the reply's text."""
    return {name: value for name, value in outputs.items() if isinstance(value, int | float)}
