"""Experiments in the lake: stored as they are run here, and read from LangSmith otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

from goldgate.api import experiments as api
from goldgate.api.client import Record
from goldgate.api.times import parse_time
from goldgate.errors import UsageError, suggest
from goldgate.experiments.results import Experiment, Result, Score, Setup
from goldgate.lake.loading import Counts, store, tombstone
from goldgate.mirror.owned import regression_dataset
from goldgate.project import Project

METADATA_KEY = "goldgate"
RUN_KEY = "goldgate_result"
UNJUDGED = "unjudged"
"""The value of the feedback for a score on which the scorer abstained."""
RUN_FACTS = ("is_critical", "n_scores", "category", "seconds")
"""The fields of a result that its run carries, under `RUN_KEY`."""
_SDK_SUFFIX = "-[0-9a-f]{8}$"
_GIVEN_NAME = f"regexp_replace(name, '{_SDK_SUFFIX}', '')"
_SETTLED_AFTER = timedelta(days=1)


def save(project: Project, experiment: Experiment) -> None:
    results = [_result_record(experiment.id, result) for result in experiment.results]
    record = {
        "id": experiment.id,
        "name": experiment.name,
        "dataset_id": experiment.setup.dataset_id,
        "start_time": experiment.started_at,
        "setup": asdict(experiment.setup),
        "is_complete": True,
        "was_whole": True,
        "is_local": not project.policy.write,
    }
    store(project.tables, "raw_experiment_results", results)
    store(project.tables, "raw_experiments", [record])


def as_feedback(key: str, score: Score) -> Record:
    value = {"value": UNJUDGED} if score.is_unjudged else {}
    return {"key": key, "score": score.value, "comment": score.reason} | value


def load(project: Project, name: str) -> Experiment:
    """By name or id, or the newest that was given that name with `--name`."""
    query = f"""
        from live(raw_experiments) where $name in (id, name, {_GIVEN_NAME}) order by start_time desc
    """
    listed: list[Record] = []
    if not any(row["is_complete"] for row in project.tables.rows(query, name=name)[:1]):
        listed = api.list_experiments(project.api, name=name) or _on_dataset(project)
        # Only the one: a new machine in CI must not pay for every experiment there has been.
        named = [e for e in listed if name in (e["id"], e["name"], _given_name(e["name"]))]
        _read(project, _newest_first(named)[:1])
    if not (found := project.tables.rows(query, name=name)):
        names = project.tables.value("select list(name) from live(raw_experiments)") or []
        names += [experiment["name"] for experiment in listed]
        raise UsageError(
            f"There is no experiment {name!r}. {suggest(name, map(_given_name, names))}"
        )
    row = found[0]
    if not row["setup"]:
        raise UsageError(
            f"{row['name']} was not run by `goldgate evaluate`, so cannot be compared."
        )
    stored = "from live(raw_experiment_results) where experiment_id = $id order by id"
    results = list(map(_result, project.tables.rows(stored, id=row["id"])))
    setup = Setup(**row["setup"])
    if row["was_whole"]:  # Forgetting an example erases its results, and the rest still stand.
        setup = replace(setup, n_examples=len({result.example_id for result in results}))
    return Experiment(row["id"], row["name"], row["start_time"], setup, results)


def read_newest(project: Project, **setup: str) -> bool:
    """Stores the newest experiment in LangSmith that has this setup and all its scores, if any."""
    for experiment in _newest_first(_on_dataset(project)):
        if setup.items() <= (_setup(experiment) or {}).items():
            _read(project, [experiment])
            is_done = "select is_complete from live(raw_experiments) where id = $id"
            if project.tables.value(is_done, id=experiment["id"]):
                return True
    return False


def read_experiments(project: Project) -> Counts:
    experiments = _on_dataset(project)
    counts = _read(project, experiments)
    # People compare experiments long after they ended, and may change their minds.
    since = datetime.now(UTC) - timedelta(days=project.policy.ingest.human_lookback_days)
    ids = [experiment["id"] for experiment in experiments]
    preferences = _pairwise(api.reviews_since(project.api, ids, since))
    store(project.tables, "raw_preferences", preferences)
    withdrawn = project.tables.value(
        "select list(id) from live(raw_preferences) where source_type = 'app' "
        "and created_at >= $since and id not in (select unnest($seen::text[])) and run_id in "
        "(select id from raw_experiment_results where list_contains($ids::text[], experiment_id))",
        since=since,
        seen=[row["id"] for row in preferences],
        ids=ids,
    )
    tombstone(project.tables, "raw_preferences", withdrawn or [])
    return counts


def _on_dataset(project: Project) -> list[Record]:
    dataset_id = regression_dataset(project.policy).find_to_read(project)
    return api.list_experiments(project.api, reference_dataset_id=dataset_id) if dataset_id else []


def _newest_first(experiments: list[Record]) -> list[Record]:
    return sorted(experiments, key=lambda each: each.get("start_time") or "", reverse=True)


def _given_name(name: str) -> str:
    return re.sub(_SDK_SUFFIX, "", name)


def _setup(experiment: Record) -> Record | None:
    """None if Goldgate did not run it."""
    setup = ((experiment.get("extra") or {}).get("metadata") or {}).get(METADATA_KEY)
    return setup if isinstance(setup, dict) and "n_examples" in setup else None


def _read(project: Project, experiments: Iterable[Record]) -> Counts:
    """Reads those whose results are not all stored yet."""
    stored = project.tables.value("select list(id) from live(raw_experiments) where is_complete")
    counts = Counts()
    for experiment in experiments:
        if experiment["id"] in (stored or ()):
            continue
        setup = _setup(experiment)
        feedback = api.experiment_feedback(project.api, experiment)
        results = _results(api.experiment_runs(project.api, experiment), feedback, bool(setup))
        records = [_result_record(experiment["id"], result) for result in results]
        store(project.tables, "raw_experiment_results", records)
        store(project.tables, "raw_preferences", _pairwise(feedback))
        n_scored = sum(len(result.scores) >= result.n_scores for result in results)
        was_whole = bool(setup and n_scored == setup["n_examples"] * setup["repetitions"])
        record = {
            "id": experiment["id"],
            "name": experiment.get("name"),
            "dataset_id": experiment.get("reference_dataset_id"),
            "start_time": experiment.get("start_time"),
            "setup": setup,
            "is_complete": was_whole or _is_settled(experiment),
            "was_whole": was_whole,
            "is_local": False,
        }
        counts += store(project.tables, "raw_experiments", [record])
    return counts


def _is_settled(experiment: Record) -> bool:
    started = parse_time(experiment.get("start_time"))
    return bool(started and datetime.now(UTC) - started > _SETTLED_AFTER)


def _results(runs: list[Record], feedback: list[Record], is_ours: bool) -> list[Result]:
    scores: dict[str, dict[str, Score]] = defaultdict(dict)
    # Oldest last, so that a score added by hand later cannot stand in for the gate's own.
    for row in sorted(feedback, key=lambda row: row["created_at"], reverse=True):
        is_the_gates = is_ours and (row.get("feedback_source") or {}).get("type") == "model"
        is_unjudged = is_the_gates and row.get("value") == UNJUDGED
        is_label = row.get("score") is None and row.get("value") is not None and not is_unjudged
        if (is_the_gates or not is_ours) and not (is_label or _pairwise([row])):
            value = None if row.get("score") is None else float(row["score"])
            # Anyone else's comment may quote the example.
            scores[row["run_id"]][row["key"]] = Score(
                value, row.get("comment") if is_ours else None, is_unjudged
            )
    results = []
    for run in runs:
        facts = (run.get("metadata") or {}).get(RUN_KEY) or {}
        if example_id := run.get("reference_example_id"):
            known: Record = {"is_critical": False} | {n: facts[n] for n in RUN_FACTS if n in facts}
            results.append(Result(run["id"], example_id, scores=scores[run["id"]], **known))
    return results


def _pairwise(feedback: Iterable[Record]) -> list[Record]:
    return [r for r in feedback if r.get("comparative_experiment_id") or r.get("feedback_group_id")]


def _result_record(experiment_id: str, result: Result) -> Record:
    return {
        "id": result.run_id,
        "experiment_id": experiment_id,
        "example_id": result.example_id,
        **{name: getattr(result, name) for name in RUN_FACTS},
        "scores": [{"key": key, **score._asdict()} for key, score in sorted(result.scores.items())],
    }


def _result(row: Record) -> Result:
    scores = {score.pop("key"): Score(**score) for score in row["scores"]}
    return Result(row["id"], row["example_id"], scores=scores, **{n: row[n] for n in RUN_FACTS})
