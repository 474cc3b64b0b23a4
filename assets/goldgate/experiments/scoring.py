"""Scores one run. The path and the answer have separate keys, so that neither hides the other."""

from typing import Any

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.answers.verdict import score_reply
from goldgate.experiments.cases import Case
from goldgate.experiments.judges import Judges
from goldgate.experiments.results import ANSWER, COMPLETED, INVARIANT, PATH, REPLAY, Score
from goldgate.experiments.target import Attempt
from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.services.models import REPLY_CACHE
from goldgate.traces.calls import equal
from goldgate.traces.identity import without_envelopes
from goldgate.traces.pauses import awaited_calls
from goldgate.trajectories.functions import load_function
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.matching import mismatch

_LONGEST_MESSAGE = 300


class Scorer:
    def __init__(self, policy: Policy, redactor: Redactor) -> None:
        self._redactor = redactor
        self._policy, self._settings = policy.trajectories, policy.evaluation
        self._invariants = Invariants(policy.trajectories, policy.folder)
        self.judges = Judges(policy.evaluation.judge_model, policy.data_dir / "lake" / REPLY_CACHE)
        answer = policy.evaluation.answer
        self._own_scorer = load_function(answer, policy.folder) if ":" in answer else None

    def judge_calls(self, case: Case) -> int:
        """The most that one run of the case can cost."""
        is_path_judged = case.reference is not None and case.reference.match == "judge"
        if is_path_judged:
            self.judges.require_path_judge()
        return is_path_judged + (self._settings.answer == "judge")

    def score(self, case: Case, run: Attempt) -> dict[str, Score]:
        scores = {
            COMPLETED: Score.unless(self._failure(case, run)),
            REPLAY: Score.unless(run.replay_fault),
        }
        # What a run did before it crashed was still done.
        for check in self._invariants.check(run.trajectory):
            scores[INVARIANT + check.name] = Score.unless(check.reason)
        scorers = {ANSWER: self._answer} | ({PATH: self._path} if case.reference else {})
        for key, scorer in scorers.items():
            try:
                scores[key] = Score.unless(run.failure) if run.failure else scorer(case, run)
            except Exception as error:  # No score, which no comparison takes for a pass.
                cause = error if isinstance(error, GoldgateError) else type(error).__name__
                scores[key] = Score(None, f"the scorer failed: {cause}")
        return scores

    def _failure(self, case: Case, run: Attempt) -> str | None:
        if not run.message:
            return run.failure
        _, message = self._redactor.redact([case.inputs, run.message])
        line = " ".join(message.split())[:_LONGEST_MESSAGE]
        return run.failure if self._redactor.scan(line) else f"{run.failure}: {line}"

    def _path(self, case: Case, run: Attempt) -> Score:
        assert case.reference
        mode, expected = case.reference.match, case.reference.calls
        found = mismatch(
            run.trajectory.calls, expected, "strict" if mode == "judge" else mode, self._policy
        )
        if found and mode == "judge":
            is_valid = self.judges.is_valid_path(case.inputs, run.trajectory.calls, expected)
            return Score.unless(None if is_valid else f"the judge refused it ({found.reason})")
        return Score.unless(found.reason if found else None)

    def _answer(self, case: Case, run: Attempt) -> Score:
        if self._own_scorer:
            value = float(self._own_scorer(run.outputs, case.reference_outputs))
            if not 0 <= value <= 1:
                raise UsageError(f"{self._settings.answer} must return a score from 0 to 1.")
            return Score(round(value, 4))
        reply = run.trajectory.reply
        expected = case.reference_reply
        if not expected and awaited_calls(case.reference_outputs):
            is_waiting = bool(awaited_calls(run.outputs))
            return Score.unless(None if is_waiting else "goes on where the reference waits")
        if self._settings.answer == "judge":
            texts = (reply or run.outputs, expected or case.reference_outputs)
            is_right = self.judges.is_right_answer(case.inputs, *texts)
            return Score.unless(
                None if is_right else "the judge found that it differs in substance"
            )
        if self._settings.answer == "words" and expected:
            score = score_reply(reply, expected)
            if score.value == 1 and _figures(run.outputs) != _figures(case.reference_outputs):
                return Score.unjudged("has the same words, but another number or flag beside them")
            return score
        is_same = equal(without_envelopes(run.outputs), without_envelopes(case.reference_outputs))
        if self._settings.answer == "exact" and expected:
            is_same = reply.split() == expected.split()
        return Score.unless(None if is_same else "differs from the reference")


def _figures(outputs: dict[str, Any]) -> dict[str, Any]:
    """Fields such as `total` or `is_approved`, which are no part of the reply's text."""
    return {name: value for name, value in outputs.items() if isinstance(value, int | float)}
