"""Choosing the members of the judge's sets, and remembering each one's side."""

from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus

from goldgate.api.prompts import unless
from goldgate.errors import UsageError
from goldgate.judge.groups import Fingerprint
from goldgate.judge.hub import Hub
from goldgate.judge.labelled import Labelled, digest
from goldgate.judge.reading import recent_labels
from goldgate.judge.sides import FEW_SHOT, HELD_OUT, Placement, build_sets, fingerprint_of
from goldgate.lake.loading import Counts, store
from goldgate.policy.judge import Judge
from goldgate.project import Project


def choose_sets(project: Project) -> Counts:
    """Stores the sets' members. Each run's side is stored first, so no crash can lose it."""
    with project.exclusive("judge"):
        project.lake.refresh()
        hub, tables = Hub(project), project.tables
        baseline, shown = None, set()
        # The sets do not wait for a usable prompt. Making the candidate reports what is wrong.
        with unless(HTTPStatus.FORBIDDEN), suppress(UsageError):
            shown = hub.shown_runs()
            baseline = hub.baseline()
        baseline = baseline or hub.from_rubric()
        keys = {question.key for question in baseline.questions}
        labelled = [run for run in recent_labels(tables) if keys & run.answers.keys()]
        recovered = [
            Placement(fingerprint_of(run), FEW_SHOT) for run in labelled if run.run_id in shown
        ]
        sets = build_sets(
            labelled,
            [*_remembered(project, labelled), *recovered],
            baseline.questions,
            baseline.prompt.view,
            project.policy.judge,
        )
        _remember(project, [*recovered, *sets.placements])
        members = [
            {"run_id": run.run_id, "split": split, "group_id": sets.groups[run.run_id]}
            for split, runs in ((FEW_SHOT, sets.few_shot), (HELD_OUT, sets.held_out))
            for run in runs
        ]
        return store(tables, "raw_judge_sets", [{"id": "sets", "members": members}])


def has_judge(project: Project) -> bool:
    """Whether the policy names one, the Prompt Hub has one, or someone has run a refresh."""
    is_known = "select exists (from judge_prompt_versions) or exists (from raw_judge_sets)"
    return project.policy.judge != Judge() or bool(project.tables.value(is_known))


def choose_sets_if_none(project: Project) -> Counts:
    is_due = has_judge(project) and project.tables.value(
        "select exists (from judge_labels) and not exists (from judge_sets)"
    )
    return choose_sets(project) if is_due else Counts()


def _remembered(project: Project, labelled: list[Labelled]) -> list[Placement]:
    """Stored ids are hashed. One that matches no current run stays so, and still groups runs."""
    names = {_hash(name): name for run in labelled for name in (run.run_id, run.thread_id)}
    placements = []
    for row in project.tables.stream("from live(raw_judge_placements)"):
        run, thread = (
            names.get(row[column]) or row[column] for column in ("run_hash", "thread_hash")
        )
        known = Fingerprint(run, thread, frozenset(row["shingles"]), row["input_hash"])
        placements.append(Placement(known, row["split"]))
    return placements


def _remember(project: Project, placements: list[Placement]) -> None:
    records = [
        {
            "run_id": each.fingerprint.run_id if each.split == HELD_OUT else None,
            "run_hash": _hash(each.fingerprint.run_id),
            "thread_hash": _hash(each.fingerprint.thread_id),
            "input_hash": each.fingerprint.input_hash,
            "shingles": sorted(each.fingerprint.shingles),
            "split": each.split,
        }
        for each in placements
    ]
    store(project.tables, "raw_judge_placements", [r | {"id": digest(r)} for r in records])


def _hash(name: str | None) -> str | None:
    return name and sha256(name.encode()).hexdigest()
