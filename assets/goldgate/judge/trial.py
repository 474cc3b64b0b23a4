"""Trying a candidate against production on the held-out set, and keeping the record."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from operator import itemgetter

from goldgate.judge.candidate import Candidate
from goldgate.judge.experiments import record_experiments
from goldgate.judge.grading import Say, gradable, grade
from goldgate.judge.labelled import Labelled, digest, set_version
from goldgate.judge.promotion import Graded, decide, trial_number
from goldgate.judge.prompt import JudgePrompt
from goldgate.judge.reading import read_set
from goldgate.judge.sides import HELD_OUT
from goldgate.lake.loading import store
from goldgate.policy.judge import Judge, Model
from goldgate.project import Project
from goldgate.services.models import REPLY_CACHE, ChatModel
from goldgate.tables.session import Row


def run_trial(project: Project, candidate: Candidate, say: Say) -> Row | None:
    """The trial's record, or None if none can be run. A repeat gives the first verdict again."""
    settings = project.policy.judge
    if settings.model is None:
        say("No trial: the policy names no judge.model, so the candidate cannot be promoted.")
        return None
    with project.exclusive("judge"):
        project.lake.refresh()
        with read_set(project.tables, candidate.prompt, HELD_OUT) as held_out:
            runs = gradable(held_out, candidate.baseline.questions, candidate.baseline.prompt)
            if n_left_out := len(held_out) - len(runs):
                say(f"{n_left_out:,} held-out runs lack a label or a variable, and are left out.")
            if (missing := settings.held_out_min - len(runs)) > 0:
                say(
                    f"Verdict: not enough labels. A trial needs {missing:,} more held-out runs, "
                    "which come from the calibration queue."
                )
                return None
            record = _try(project, candidate, settings.model, runs, say)
    if record.get("candidate_experiment"):
        say(f"Experiments: {record['production_experiment']} and {record['candidate_experiment']}.")
    say(_verdict(record["decision"], settings.held_out_max - len(runs)))
    return record


def _try(
    project: Project,
    candidate: Candidate,
    model: Model,
    runs: list[Labelled],
    say: Say,
) -> Row:
    settings, baseline = project.policy.judge, candidate.baseline
    stored = "from live(raw_judge_trials) where prompt = $prompt"
    earlier = {row["id"]: row for row in project.tables.rows(stored, prompt=candidate.prompt)}
    terms = {
        "prompt": candidate.prompt,
        "model": model.name,
        "few_shot_version": candidate.few_shot_version,
        "teaching": candidate.teaching,
        "held_out_version": set_version(runs),
    }
    rules = [settings.max_rate_drop, *(q.rules.model_dump() for q in baseline.questions)]
    paths = baseline.prompt.paths
    trial_id = digest([terms, candidate.manifest, baseline.manifest, paths, model.identity, rules])
    record = earlier.get(trial_id) or {"id": trial_id, **terms}
    if record is not max(earlier.values(), key=itemgetter("asked_at"), default=None):
        record["asked_at"] = datetime.now(UTC)
    if candidate.commit or "decision" not in record:
        record |= {"production_commit": baseline.commit, "candidate_commit": candidate.commit}

    if "decision" not in record or (project.policy.write and not record["candidate_experiment"]):
        prompts = baseline.prompt, JudgePrompt(candidate.manifest, paths)
        chat = ChatModel(model, project.lake.root / REPLY_CACHE)
        graded = grade(runs, baseline.questions, *prompts, chat, say)
        if "decision" not in record:
            record |= _decided(graded, candidate, earlier.values(), settings)
            # Stored at once: a trial that has been looked at counts, whatever fails next.
            store(project.tables, "raw_judge_trials", [record])
        record |= record_experiments(project, record, graded, baseline.questions)
    store(project.tables, "raw_judge_trials", [record])
    return record


def _decided(
    graded: Mapping[str, Graded], candidate: Candidate, earlier: Iterable[Row], settings: Judge
) -> Row:
    number = trial_number(set(graded), [set(trial["held_out_runs"]) for trial in earlier])
    decision = decide(
        list(graded.values()),
        candidate.baseline.questions,
        trial=number,
        max_rate_drop=settings.max_rate_drop,
    )
    return {
        "tried_at": datetime.now(UTC),
        "trial_number": number,
        "held_out_runs": sorted(graded),
        "decision": asdict(decision),
    }


def _verdict(decision: Row, room: int) -> str:
    text = f"Verdict: {decision['verdict']}. {decision['reason']}"
    if needed := decision["labels_needed"]:
        text += f" About {needed:,} more held-out runs would settle it"
        text += ", with a higher judge.held_out_max." if needed > room else "."
    return text
