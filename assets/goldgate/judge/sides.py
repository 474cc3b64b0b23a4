"""Keeping what a judge is shown apart from what it is tested on, for ever.

Every run that enters a set is remembered with its side. A group takes the side of its remembered
members, even after their labels are withdrawn. All judges share the sides.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from goldgate.judge.examples import View, reason, select_examples, was_misjudged
from goldgate.judge.groups import Fingerprint, fingerprint, group
from goldgate.judge.labelled import Labelled
from goldgate.judge.questions import Question
from goldgate.policy.judge import Judge

Split = Literal["few-shot", "held-out"]
FEW_SHOT: Split = "few-shot"
HELD_OUT: Split = "held-out"

# Some calibration runs become few-shot examples, or a team with no other queue would have none.
_CALIBRATION_SHARE_FOR_EXAMPLES = 0.15
_SHARE_FOR_TUNING, _MOST_TUNING_RUNS, _MOST_LESSONS = 1 / 3, 40, 48


@dataclass(frozen=True)
class Placement:
    """A run that has been in a set."""

    fingerprint: Fingerprint
    split: Split


@dataclass(frozen=True)
class Sets:
    few_shot: list[Labelled]
    held_out: list[Labelled]
    lessons: list[Labelled]
    """Settled disputes and the judge's mistakes, which guidelines are distilled from."""
    tuning: list[Labelled]
    """Runs on the few-shot side that no candidate is taught, to choose between candidates."""
    groups: dict[str, str]
    placements: list[Placement]
    """To be stored before either set is used."""


def fingerprint_of(run: Labelled) -> Fingerprint:
    return fingerprint(run.run_id, run.thread_id, run.case["inputs"], run.input_hash)


def build_sets(
    labelled: Sequence[Labelled],
    remembered: Sequence[Placement],
    questions: Sequence[Question],
    view: View,
    settings: Judge,
) -> Sets:
    prints = {run.run_id: fingerprint_of(run) for run in labelled}
    groups = group([*prints.values(), *(placement.fingerprint for placement in remembered)])
    sides = _sides(labelled, remembered, groups)

    def on(split: Split) -> list[Labelled]:
        return [run for run in labelled if sides[groups[run.run_id]] == {split}]

    few_shot = select_examples(
        on(FEW_SHOT),
        groups,
        questions,
        view,
        max_examples=settings.few_shot_max,
        max_tokens=settings.few_shot_tokens,
    )
    sample = (run for run in on(HELD_OUT) if run.is_calibration)
    held_out = sorted(sample, key=lambda run: (run.start_time, run.run_id))[
        -settings.held_out_max :
    ]
    learns = settings.model and settings.guideline_tokens
    lessons, tuning = _for_guidelines(on(FEW_SHOT) if learns else [], few_shot, groups, questions)
    placements = [
        Placement(prints[run.run_id], split)
        for split, runs in ((FEW_SHOT, few_shot + lessons + tuning), (HELD_OUT, held_out))
        for run in runs
    ]
    return Sets(few_shot, held_out, lessons, tuning, groups, placements)


def _for_guidelines(
    pool: Sequence[Labelled],
    examples: Sequence[Labelled],
    groups: Mapping[str, str],
    questions: Sequence[Question],
) -> tuple[list[Labelled], list[Labelled]]:
    """Lessons and tuning runs. The latter are drawn first, or only easy runs would be left."""
    shown = {groups[run.run_id] for run in examples}
    lessons, tuning = list[Labelled](), list[Labelled]()
    for run in sorted(pool, key=lambda run: (run.start_time, run.run_id), reverse=True):
        name = groups[run.run_id]
        if name not in shown and _lot(f"tuning {name}") < _SHARE_FOR_TUNING:
            tuning.append(run)
        elif run.is_adjudicated or was_misjudged(run, questions):
            lessons.append(run)
    lessons.sort(key=lambda run: not reason(run, questions))
    return lessons[:_MOST_LESSONS], tuning[:_MOST_TUNING_RUNS] if lessons else []


def _sides(
    labelled: Sequence[Labelled], remembered: Sequence[Placement], groups: Mapping[str, str]
) -> dict[str, set[Split]]:
    """Each group's side. A group that a later run links to both sides is left out of both."""
    sides: dict[str, set[Split]] = defaultdict(set)
    for placement in remembered:
        sides[groups[placement.fingerprint.run_id]].add(placement.split)
    sampled = {groups[run.run_id] for run in labelled if run.is_calibration}
    for name in set(groups.values()) - set(sides):
        # At random and never by label, so that the held-out set stays a fair sample.
        is_held_out = name in sampled and _lot(name) >= _CALIBRATION_SHARE_FOR_EXAMPLES
        sides[name] = {HELD_OUT if is_held_out else FEW_SHOT}
    return sides


def _lot(name: str) -> float:
    return int.from_bytes(hashlib.sha256(f"judge side {name}".encode()).digest()[:4]) / 2**32
