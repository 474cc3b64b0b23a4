"""Sets a candidate beside its baseline, example by example."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.results import ANSWER, COMPLETED, PATH, Experiment, Result, Setup
from goldgate.policy.evaluation import Evaluation

_SHUFFLES = 9_999

Scores = tuple[list[float], list[float]]
"""One example's scores on one key: the baseline's, and the candidate's."""


@dataclass(frozen=True)
class Finding:
    example_id: str
    key: str
    baseline: Sequence[float]
    candidate: Sequence[float]
    reason: str


@dataclass(frozen=True)
class SoftScore:
    key: str
    n_examples: int
    baseline: float
    candidate: float
    p_value: float
    is_confirmed_drop: bool


@dataclass(frozen=True)
class Comparison:
    baseline: Experiment
    candidate: Experiment
    critical_failures: list[Finding]
    soft_scores: list[SoftScore]
    worse_paths: list[Finding]
    """The answer held, and the path got worse."""
    worse: list[Finding]
    flaky: list[Finding]

    @property
    def passed(self) -> bool:
        drops = [score for score in self.soft_scores if score.is_confirmed_drop]
        return not self.critical_failures and not drops


def compare(baseline: Experiment, candidate: Experiment, settings: Evaluation) -> Comparison:
    if baseline.id == candidate.id:
        raise UsageError(f"{candidate.name} cannot be its own baseline. Name another experiment.")
    check_comparable(baseline, candidate.setup)
    _check_complete(candidate)
    if not candidate.has_completed_runs:
        reason = candidate.results[0].scores[COMPLETED].reason
        raise GoldgateError(f"No run of {candidate.name} completed ({reason}), so it cannot pass.")
    before = baseline.by_example()
    critical, worse_paths, worse, flaky = [], [], [], []
    soft: dict[str, list[Scores]] = defaultdict(list)
    for example_id, runs in candidate.by_example().items():
        findings = {f.key: f for f in _findings(before[example_id], runs)}
        for key, finding in findings.items():
            if runs[0].must_pass(key):
                critical += [finding] if min(finding.candidate) < 1 else []
            elif finding.baseline:
                soft[key].append((list(finding.baseline), list(finding.candidate)))
                worse += [finding] if _has_dropped(finding) else []
            if min(finding.candidate) < 1 == max(finding.candidate):
                flaky.append(finding)
        if PATH in findings and _has_dropped(findings[PATH]) and not _has_dropped(findings[ANSWER]):
            worse_paths.append(findings[PATH])
    # The keys share the chance of a false alarm.
    scores = [_soft_score(key, soft[key], settings, len(soft)) for key in sorted(soft)]
    worse = [finding for finding in worse if finding not in worse_paths]
    return Comparison(baseline, candidate, critical, scores, worse_paths, worse, flaky)


def check_comparable(baseline: Experiment, setup: Setup) -> None:
    for what in ("dataset_id", "dataset_version", "split"):
        old, new = getattr(baseline.setup, what), getattr(setup, what)
        if old != new:
            raise UsageError(
                f"The baseline {baseline.name} has {what.replace('_', ' ')} {old}, and the "
                f"candidate {new}. Evaluate both with the same --split and --dataset-version."
            )
    _check_complete(baseline)
    if not baseline.has_completed_runs:
        raise GoldgateError(
            f"No run of the baseline {baseline.name} completed, so anything would pass beside it. "
            "Evaluate it again."
        )


def _check_complete(experiment: Experiment) -> None:
    """A run or a score that is missing may be the one that failed."""
    setup = experiment.setup
    expected = setup.n_examples * setup.repetitions
    scored = [result for result in experiment.results if len(result.scores) >= result.n_scores]
    if len(scored) != expected:
        raise GoldgateError(
            f"{experiment.name} has scores for {len(scored)} of its {expected} runs. If it ended "
            "a moment ago, try again; otherwise evaluate again."
        )
    for result in experiment.results:
        for key, score in result.scores.items():
            if score.value is None:
                raise GoldgateError(
                    f"{experiment.name} has no {key} score for example {result.example_id}, as "
                    f"{str(score.reason).rstrip('.')}. Fix that, and evaluate again."
                )


def _findings(before: list[Result], after: list[Result]) -> Iterator[Finding]:
    for key in after[0].scores:
        old, new = (
            [r.scores[key].value or 0 for r in rs if key in r.scores] for rs in (before, after)
        )
        reasons = [reason for run in after if (reason := run.scores[key].reason)]
        yield Finding(
            after[0].example_id, key, old, new, max(reasons, key=reasons.count, default="")
        )


def _has_dropped(finding: Finding) -> bool:
    return bool(finding.baseline) and fmean(finding.candidate) < fmean(finding.baseline) - 1e-9


def _soft_score(key: str, examples: list[Scores], settings: Evaluation, n_keys: int) -> SoftScore:
    before, after = (fmean(map(fmean, side)) for side in zip(*examples, strict=True))
    p_value = drop_p_value(examples)
    is_confirmed = p_value <= settings.significance / n_keys and before - after > settings.tolerance
    return SoftScore(key, len(examples), before, after, p_value, is_confirmed)


def drop_p_value(examples: Sequence[Scores]) -> float:
    """The chance of a drop this large if the two versions behaved alike.

    A permutation test that shuffles runs between the versions within each example. The examples
    are the fixed suite, not a sample, so one that breaks on every repetition is evidence enough.
    """
    random = np.random.default_rng(0)
    observed, shuffled = 0.0, np.zeros(_SHUFFLES)
    for before, after in examples:
        if len({*before, *after}) > 1:
            runs = random.permuted(np.tile(sorted(before + after), (_SHUFFLES, 1)), axis=1)
            shuffled += runs[:, : len(before)].mean(axis=1) - runs[:, len(before) :].mean(axis=1)
            observed += fmean(before) - fmean(after)
    return (1 + int((shuffled >= observed - 1e-9).sum())) / (1 + _SHUFFLES)
