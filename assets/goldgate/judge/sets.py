"""Choosing the members of the judges' sets, and remembering each one's side."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus

from goldgate.api.prompts import unless
from goldgate.errors import UsageError
from goldgate.judge.groups import Fingerprint
from goldgate.judge.hub import Hub
from goldgate.judge.labelled import Labelled, digest
from goldgate.judge.reading import recent_labels
from goldgate.judge.roster import has_judge, prompt_names
from goldgate.judge.sides import FEW_SHOT, HELD_OUT, Placement, build_sets, fingerprint_of
from goldgate.lake.loading import Counts, store
from goldgate.project import Project


def choose_sets(project: Project, only: Sequence[str] | None = None) -> Counts:
    """Stores the sets' members. Each run's side is stored first, so no crash can lose it."""
    with project.exclusive("judge"):
        project.lake.refresh()
        hubs = [Hub(project, name) for name in prompt_names(project)]
        taught = set[str]()
        with unless(HTTPStatus.FORBIDDEN):
            taught.update(*(hub.taught_runs() for hub in hubs))
        with recent_labels(project.tables) as labelled:
            recovered = (run for run in labelled if run.run_id in taught)
            _remember(project, [Placement(fingerprint_of(run), FEW_SHOT) for run in recovered])
            due = (hub for hub in hubs if only is None or hub.name in only)
            return sum((_choose(project, hub, labelled) for hub in due), Counts())


def choose_sets_if_none(project: Project) -> Counts:
    tables = project.tables
    if not (has_judge(project) and tables.value("select exists (from judge_labels)")):
        return Counts()
    served = tables.value("select list(distinct prompt) from judge_sets") or ()
    due = [name for name in prompt_names(project) if name not in served]
    return choose_sets(project, due) if due else Counts()


def _choose(project: Project, hub: Hub, everything: list[Labelled]) -> Counts:
    baseline = None
    # The sets do not wait for a usable prompt. Making the candidate reports what is wrong.
    with unless(HTTPStatus.FORBIDDEN), suppress(UsageError):
        baseline = hub.baseline()
    baseline = baseline or hub.from_rubric()
    keys = {question.key for question in baseline.questions}
    sets = build_sets(
        [run for run in everything if keys & run.answers.keys()],
        _remembered(project, everything),
        baseline.questions,
        baseline.prompt.view,
        project.policy.judge,
    )
    _remember(project, sets.placements)
    record = {
        "id": hub.name,
        "prompt": hub.name,
        "members": [
            {"run_id": run.run_id, "split": split, "group_id": sets.groups[run.run_id]}
            for split, runs in ((FEW_SHOT, sets.few_shot), (HELD_OUT, sets.held_out))
            for run in runs
        ],
        "lessons": [run.run_id for run in sets.lessons],
        "tuning": [run.run_id for run in sets.tuning],
    }
    return store(project.tables, "raw_judge_sets", [record])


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
