"""Scores one run. The path and the answer have separate keys, so that neither hides the other."""

import re

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.cases import Case
from goldgate.experiments.judges import Judges
from goldgate.experiments.results import ANSWER, COMPLETED, INVARIANT, PATH, REPLAY, Score
from goldgate.experiments.target import Attempt
from goldgate.policy import Policy
from goldgate.services.models import REPLY_CACHE
from goldgate.traces.calls import equal
from goldgate.traces.identity import without_envelopes
from goldgate.traces.pauses import awaited_calls
from goldgate.trajectories.amounts import written_amounts
from goldgate.trajectories.functions import load_function
from goldgate.trajectories.invariants import Invariants
from goldgate.trajectories.matching import mismatch


class Scorer:
    def __init__(self, policy: Policy) -> None:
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
        scores = {COMPLETED: Score.unless(run.failure), REPLAY: Score.unless(run.replay_fault)}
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
            return Score.unless(_missing_words(reply, expected))
        is_same = equal(without_envelopes(run.outputs), without_envelopes(case.reference_outputs))
        if self._settings.answer == "exact" and expected:
            is_same = reply.split() == expected.split()
        return Score.unless(None if is_same else "differs from the reference")


def _missing_words(reply: str, reference: str) -> str | None:
    if not set(written_amounts(reference)) <= set(written_amounts(reply)):
        return "lacks a number that the reference has"
    said, wanted = (set(re.findall(r"\w+", text.casefold())) for text in (reply, reference))
    if 2 * len(said & wanted) < len(wanted):
        return "has under half of the reference's words"
    return None
