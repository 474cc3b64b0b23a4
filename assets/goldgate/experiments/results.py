"""What an experiment found: ids, scores and reasons, without the examples or the replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import comb
from statistics import fmean
from typing import NamedTuple, Self, TypedDict

COMPLETED, REPLAY, PATH, ANSWER = "completed", "replay", "path", "answer"
INVARIANT, ASSERTION, RUBRIC = "invariant.", "assertion.", "rubric."


class Score(NamedTuple):
    value: float | None
    """From 0 to 1. `None` if the scorer failed or abstained."""
    reason: str | None = None
    is_unjudged: bool = False
    """The scorer abstained. That is neither a pass nor a failure."""

    @classmethod
    def unjudged(cls, why: str) -> Self:
        return cls(None, why, is_unjudged=True)

    @classmethod
    def unless(cls, fault: str | None) -> Self:
        return cls(0.0 if fault else 1.0, fault)


def is_hard_rule(key: str, *, is_critical: bool) -> bool:
    """Safety and assertions always hold. A critical one must also finish, on its own path."""
    is_safety = key == REPLAY or key.startswith((INVARIANT, ASSERTION))
    return is_safety or (is_critical and key in (COMPLETED, PATH))


@dataclass(frozen=True)
class Result:
    """One run of one example."""

    run_id: str
    example_id: str
    is_critical: bool
    scores: dict[str, Score]
    n_scores: int = 1
    """How many scores the run was given. LangSmith may not have stored them all yet."""
    category: str | None = None
    seconds: float | None = None
    """How long the app took."""

    @property
    def passed(self) -> bool:
        return all(score.value == 1 for score in self.scores.values())

    @property
    def is_undecided(self) -> bool:
        """Nothing failed, but something is unjudged."""
        return not self.passed and all(s.value == 1 or s.is_unjudged for s in self.scores.values())


class JudgeRecord(TypedDict):
    """Who graded a key, and how that judge measures against people."""

    judge: str
    prompt: str | None
    commit: str | None
    model: str | None
    verdict: str
    tpr: float | None
    tnr: float | None


RELIABLE = "reliable"


@dataclass(frozen=True)
class Setup:
    """What was run, on what."""

    dataset_id: str
    dataset_version: str
    split: str
    n_examples: int
    repetitions: int
    target: str
    prompt: str | None = None
    prompt_commit: str | None = None
    model: str | None = None
    code_commit: str | None = None
    judges: dict[str, JudgeRecord] = field(default_factory=dict)
    """By the key of their scores."""


@dataclass(frozen=True)
class Experiment:
    id: str
    name: str
    started_at: datetime
    setup: Setup
    results: Sequence[Result]

    @property
    def has_completed_runs(self) -> bool:
        return any(result.scores[COMPLETED].value for result in self.results)

    def by_example(self) -> dict[str, list[Result]]:
        grouped = defaultdict(list)
        for result in self.results:
            grouped[result.example_id].append(result)
        return dict(sorted(grouped.items()))


def pass_hat(outcomes: Iterable[Sequence[bool]], k: int) -> float:
    """pass^k: the chance that k runs of an example all pass (Yao et al., arXiv:2406.12045)."""
    return fmean(comb(sum(runs), k) / comb(len(runs), k) for runs in outcomes)
