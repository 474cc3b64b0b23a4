"""Sets a candidate beside its baseline, example by example."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments.results import (
    ANSWER,
    COMPLETED,
    PATH,
    RELIABLE,
    RUBRIC,
    Experiment,
    Result,
    is_hard_rule,
)
from goldgate.policy.evaluation import Evaluation

_SHUFFLES = 9_999
_MOST_UNJUDGED = 0.5

Outcome = Literal["passed", "inconclusive", "blocked"]

Scores = tuple[list[float], list[float]]
"""One example's scores on one key: the baseline's, and the candidate's."""

Runs = dict[str, list[Result]]
"""By example."""


@dataclass(frozen=True)
class Finding:
    """One example on one key. The scores leave out the runs that are unjudged."""

    example_id: str
    key: str
    baseline: Sequence[float]
    candidate: Sequence[float]
    reason: str
    is_hard_rule: bool
    n_unjudged: int
    """Of the candidate's runs."""

    @property
    def change(self) -> float:
        are_judged = self.baseline and self.candidate
        return round(fmean(self.candidate) - fmean(self.baseline), 9) if are_judged else 0


@dataclass(frozen=True)
class SoftScore:
    key: str
    n_examples: int
    baseline: float
    candidate: float
    p_value: float
    is_confirmed_drop: bool
    only_informs: str | None = None
    """Why it cannot block."""


@dataclass(frozen=True)
class Comparison:
    baseline: Experiment
    candidate: Experiment
    shared: Set[str]
    """The examples that both ran, unchanged. On the others only hard rules are checked."""
    findings: list[Finding]
    soft_scores: list[SoftScore]
    doubts: list[str]
    """Why finding no regression would not show that there is none."""

    @property
    def outcome(self) -> Outcome:
        if self.critical_failures or any(score.is_confirmed_drop for score in self.soft_scores):
            return "blocked"
        return "inconclusive" if self.doubts else "passed"

    def is_accepted(self, settings: Evaluation) -> bool:
        """Whether the command or the job succeeds. Only a pass ever moves a tag."""
        is_excused = self.outcome == "inconclusive" and settings.allow_inconclusive
        return self.outcome == "passed" or is_excused

    @property
    def critical_failures(self) -> list[Finding]:
        return [f for f in self.findings if f.is_hard_rule and min(f.candidate, default=1) < 1]

    @property
    def worse_paths(self) -> list[Finding]:
        """The answer held, and the path got worse."""
        held = {f.example_id for f in self.findings if f.key == ANSWER and _has_held(f)}
        return [f for f in self.findings if f.key == PATH and f.change < 0 and f.example_id in held]

    @property
    def worse(self) -> list[Finding]:
        apart = {(f.example_id, f.key) for f in self.worse_paths}
        dropped = (f for f in self.findings if f.change < 0 and not f.is_hard_rule)
        return [f for f in dropped if (f.example_id, f.key) not in apart]

    @property
    def better(self) -> list[Finding]:
        return [f for f in self.findings if f.change > 0]

    @property
    def flaky(self) -> list[Finding]:
        return [
            f for f in self.findings if f.candidate and min(f.candidate) < 1 == max(f.candidate)
        ]

    @property
    def unjudged(self) -> list[Finding]:
        return [f for f in self.findings if f.n_unjudged]


def compare(
    baseline: Experiment, candidate: Experiment, shared: Set[str], settings: Evaluation
) -> Comparison:
    if baseline.id == candidate.id:
        raise UsageError(f"{candidate.name} cannot be its own baseline. Name another experiment.")
    check_baseline(baseline)
    _check_complete(candidate)
    if not candidate.results:
        raise GoldgateError(f"Every example of {candidate.name} was forgotten. Evaluate it again.")
    if not candidate.has_completed_runs:
        reason = candidate.results[0].scores[COMPLETED].reason
        raise GoldgateError(f"No run of {candidate.name} completed ({reason}), so it cannot pass.")
    before = {id_: runs for id_, runs in baseline.by_example().items() if id_ in shared}
    after = candidate.by_example()
    findings = [f for id_, runs in after.items() for f in _findings(before.get(id_, []), runs)]
    soft: dict[str, list[Scores]] = defaultdict(list)
    for finding in findings:
        if finding.baseline and finding.candidate and not finding.is_hard_rule:
            soft[finding.key].append((list(finding.baseline), list(finding.candidate)))
    informing = {key: _only_informs(key, baseline, candidate) for key in soft}
    # The keys that can block share the chance of a false alarm.
    level = settings.significance / max(1, sum(not why for why in informing.values()))
    scores = [_soft_score(key, soft[key], informing[key], level, settings) for key in sorted(soft)]
    doubts = [
        doubt
        for key in sorted({finding.key for finding in findings})
        if not _only_informs(key, baseline, candidate)
        and (doubt := _doubt(key, before, after, level))
    ]
    return Comparison(baseline, candidate, before.keys() & after, findings, scores, doubts)


def check_baseline(baseline: Experiment) -> None:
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
            if score.value is None and not score.is_unjudged:
                raise GoldgateError(
                    f"{experiment.name} has no {key} score for example {result.example_id}, as "
                    f"{str(score.reason).rstrip('.')}. Fix that, and evaluate again."
                )


def _findings(before: list[Result], after: list[Result]) -> Iterator[Finding]:
    for key in after[0].scores:
        old, new = ([r.scores[key] for r in runs if key in r.scores] for runs in (before, after))
        reasons = [s.reason for s in new if s.reason] or [s.reason for s in old if s.reason]
        yield Finding(
            after[0].example_id,
            key,
            [score.value for score in old if score.value is not None],
            [score.value for score in new if score.value is not None],
            max(reasons, key=reasons.count, default=""),
            is_hard_rule(key, is_critical=after[0].is_critical),
            n_unjudged=sum(score.is_unjudged for score in new),
        )


def _has_held(finding: Finding) -> bool:
    return bool(finding.candidate) and finding.change >= 0


def _doubt(key: str, before: Runs, after: Runs, level: float) -> str | None:
    """Whether so much of a key that can block is unjudged that a fault could hide there."""

    def judged(runs: list[Result]) -> list[float]:
        """A crash is counted under its own key."""
        scored = (run for run in runs if key in run.scores and run.scores[COMPLETED].value)
        return [float(not run.scores[key].is_unjudged) for run in scored]

    new = {id_: judged(runs) for id_, runs in after.items()}
    n_runs, n_unjudged = sum(map(len, new.values())), sum(each.count(0) for each in new.values())
    tally = f"{key} is unjudged on {n_unjudged:,} of {n_runs:,} runs"
    gaps = (after[id_][0] for id_, each in new.items() if 0 in each)
    if any(is_hard_rule(key, is_critical=run.is_critical) for run in gaps):
        return f"the critical check {tally}"
    if n_unjudged > _MOST_UNJUDGED * n_runs:
        return tally
    pairs = [(judged(before[id_]), new[id_]) for id_ in sorted(before.keys() & after)]
    has_risen = n_unjudged and drop_p_value([pair for pair in pairs if all(pair)]) <= level
    return f"{tally}, which is more than in the baseline" if has_risen else None


def _only_informs(key: str, baseline: Experiment, candidate: Experiment) -> str | None:
    if not key.startswith(RUBRIC):
        return None
    new = candidate.setup.judges[key]
    old = baseline.setup.judges.get(key, new)
    if (old["commit"], old["model"]) != (new["commit"], new["model"]):
        return "two different judges"
    # The candidate's is the newer measure, unless its machine had no reviews to measure with.
    verdict = old["verdict"] if new["verdict"] == "unmeasured" else new["verdict"]
    return None if verdict == RELIABLE else verdict.replace("_", " ")


def _soft_score(
    key: str, examples: list[Scores], only_informs: str | None, level: float, settings: Evaluation
) -> SoftScore:
    before, after = (fmean(map(fmean, side)) for side in zip(*examples, strict=True))
    p_value = drop_p_value(examples)
    is_confirmed = p_value <= level and before - after > settings.tolerance and not only_informs
    return SoftScore(key, len(examples), before, after, p_value, is_confirmed, only_informs)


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
