"""Whether a candidate judge is closer to people than the one in production."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from math import ceil
from statistics import NormalDist
from typing import Literal

import numpy as np

from goldgate.judge.questions import Answer, Question

ERROR_RATE = 0.05
"""The chance of ever promoting a judge that is no better, over all trials on one held-out set."""

_FIRST_TRIAL_LEVEL = 0.03
_POWER = 0.8
_SMALLEST_USEFUL_GAIN = 0.02
_ENOUGH_OF_A_CLASS = 10
_STEPS = 240
_z = NormalDist().inv_cdf

Verdict = Literal["promote", "keep", "not enough labels"]
Answers = Mapping[str, Answer | None]


@dataclass(frozen=True)
class Graded:
    """A held-out run. A judge's answer is None where its reply could not be read."""

    group: str
    human: Mapping[str, Answer]
    production: Answers
    candidate: Answers


@dataclass(frozen=True)
class Figures:
    """One judge on one key. Passing is the positive class."""

    key: str
    n_runs: int
    n_passing: int
    n_failing: int
    n_unreadable: int
    closeness: float
    tpr: float | None
    tnr: float | None


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    labels_needed: int | None
    gain: float
    """The candidate's mean closeness to people, minus production's."""
    p_value: float
    level: float
    production: list[Figures]
    candidate: list[Figures]


def trial_number(held_out: Set[str], earlier: Iterable[Set[str]]) -> int:
    """Trials count as reusing a held-out set until over half of its runs are new."""
    return 1 + sum(2 * len(held_out & used) >= len(held_out) for used in earlier)


def level(trial: int) -> float:
    """The p-value that a trial must reach: 3%, 1%, 0.33%, 0.17%... which sum to `ERROR_RATE`."""
    if trial == 1:
        return _FIRST_TRIAL_LEVEL
    return (ERROR_RATE - _FIRST_TRIAL_LEVEL) / (trial * (trial - 1))


def sign_flip_p(differences: Sequence[float]) -> float:
    """The one-sided mid-p of a paired permutation test, which for pass/fail is McNemar's.

    The distribution of the sum under random signs is built exactly, on a grid of sizes.
    """
    values = np.asarray(differences, dtype=float)
    if not (largest := np.abs(values).max()):
        return 1.0
    steps = np.rint(values * _STEPS / largest).astype(int)
    steps = steps[steps != 0] // np.gcd.reduce(steps)
    chances = np.zeros(np.abs(steps).sum() + 1)  # the probability of each sum of positive steps
    chances[0] = 1
    for size in np.abs(steps):
        chances[size:] += chances[:-size]
        chances /= 2
    observed = steps[steps > 0].sum()
    return float(chances[observed] / 2 + chances[observed + 1 :].sum())


def decide(
    runs: Sequence[Graded], questions: Sequence[Question], *, trial: int, max_rate_drop: float
) -> Decision:
    asked = [q for q in questions if any(q.key in run.human for run in runs)]
    production = [_figures(q, [(run.human, run.production) for run in runs]) for q in asked]
    candidate = [_figures(q, [(run.human, run.candidate) for run in runs]) for q in asked]
    differences = _differences_by_group(runs, asked)
    gain, p_value = sum(differences) / len(runs), sign_flip_p(differences)
    spread = (sum(d * d for d in differences) / len(runs)) ** 0.5
    evidence = f"closeness {gain:+.1%}, p = {p_value:.2g} against a limit of {level(trial):.2g}"

    def decision(verdict: Verdict, reason: str, needed: int | None = None) -> Decision:
        return Decision(verdict, reason, needed, gain, p_value, level(trial), production, candidate)

    if gain <= 1e-12:
        return decision("keep", f"The candidate is no closer to people ({gain:+.1%}).")
    if objection := _objection(production, candidate, max_rate_drop):
        return decision("keep", objection)
    for_guards = _runs_until_both_classes(candidate, len(runs))
    if p_value <= level(trial):
        if not for_guards:
            return decision("promote", f"The candidate is closer to people: {evidence}.")
        reason = (
            f"Checking TPR and TNR takes {_ENOUGH_OF_A_CLASS} passing and as many failing runs."
        )
        return decision("not enough labels", reason, for_guards)
    if (
        not for_guards
        and gain + _z(1 - ERROR_RATE) * spread / len(runs) ** 0.5 < _SMALLEST_USEFUL_GAIN
    ):
        return decision("keep", f"Any gain is under {_SMALLEST_USEFUL_GAIN:.0%}: {evidence}.")
    for_test = _runs_until_powered(max(gain, _SMALLEST_USEFUL_GAIN), spread, len(runs), trial)
    return decision(
        "not enough labels", f"The gain could be luck: {evidence}.", max(for_test, for_guards)
    )


def _differences_by_group(runs: Sequence[Graded], questions: Sequence[Question]) -> list[float]:
    """Runs of one group succeed or fail together, so each group is one piece of evidence."""
    totals: dict[str, float] = defaultdict(float)
    for run in runs:
        gains = [
            q.closeness(run.candidate[q.key], human) - q.closeness(run.production[q.key], human)
            for q in questions
            if (human := run.human.get(q.key)) is not None
        ]
        totals[run.group] += sum(gains) / len(gains)
    return [round(total, 9) for total in totals.values()]


def _figures(question: Question, runs: Sequence[tuple[Mapping[str, Answer], Answers]]) -> Figures:
    key = question.key
    pairs = [(human[key], judged[key]) for human, judged in runs if key in human]
    is_right: dict[bool | None, list[bool]] = {True: [], False: [], None: []}
    for human, judged in pairs:
        verdict = question.passes(human)
        is_right[verdict].append(judged is not None and question.passes(judged) == verdict)
    passing, failing = is_right[True], is_right[False]
    return Figures(
        key,
        n_runs=len(pairs),
        n_passing=len(passing),
        n_failing=len(failing),
        n_unreadable=sum(judged is None for _, judged in pairs),
        closeness=sum(question.closeness(judged, human) for human, judged in pairs) / len(pairs),
        tpr=sum(passing) / len(passing) if passing else None,
        tnr=sum(failing) / len(failing) if failing else None,
    )


def _objection(
    production: Sequence[Figures], candidate: Sequence[Figures], max_drop: float
) -> str | None:
    """Why to reject a candidate whose average rose, if it got worse where it matters."""
    for old, new in zip(production, candidate, strict=True):
        rates = {"TPR": (old.tpr, new.tpr), "TNR": (old.tnr, new.tnr)}
        if not (old.n_passing or old.n_failing):
            rates = {"closeness": (old.closeness, new.closeness)}
        for name, (before, after) in rates.items():
            if before is not None and after is not None and before - after > max_drop + 1e-9:
                return (
                    f"The candidate's {name} on {new.key} falls from {before:.0%} to {after:.0%}."
                )
    skills = [new.tpr + new.tnr for new in candidate if new.tpr is not None and new.tnr is not None]
    if skills and max(skills) <= 1:
        return "The candidate tells passing runs from failing ones no better than chance."
    return None


def _runs_until_both_classes(figures: Sequence[Figures], n_runs: int) -> int:
    """How many more runs until some key has enough of both classes, at the present shares."""
    rarer = [min(f.n_passing, f.n_failing) for f in figures if f.n_passing or f.n_failing]
    seen = max(rarer, default=_ENOUGH_OF_A_CLASS)
    return max(0, ceil((_ENOUGH_OF_A_CLASS - seen) * n_runs / max(seen, 1)))


def _runs_until_powered(gain: float, spread: float, n_runs: int, trial: int) -> int:
    """How many more runs give the next trial a fair chance of confirming this gain."""

    def total(next_trial: int) -> int:
        return ceil(((_z(1 - level(next_trial)) + _z(_POWER)) * spread / gain) ** 2)

    as_a_new_set = max(total(1), 2 * n_runs + 1)
    return max(1, min(total(trial + 1), as_a_new_set) - n_runs)
