"""The app's prompt: its commits, the gate on a new one, and the production tag."""

from goldgate.api.prompts import Prompts
from goldgate.errors import GoldgateError, UsageError
from goldgate.experiments import records
from goldgate.experiments.comparison import Comparison
from goldgate.experiments.results import Experiment
from goldgate.lake.loading import Counts, store_snapshot
from goldgate.project import Project


def read_commits(project: Project) -> Counts:
    name, commits = project.policy.evaluation.prompt, []
    if name:
        live = production_commit(project)
        commits = [
            {
                "id": c.hash,
                "prompt": name,
                "created_at": c.created_at,
                "is_production": c.hash == live,
            }
            for c in Prompts(project.api).commits(name)
        ]
    return store_snapshot(project.tables, "raw_app_commits", commits)


def production_commit(project: Project) -> str | None:
    settings = project.policy.evaluation
    tags = Prompts(project.api).tags(settings.prompt) if settings.prompt else {}
    return tags[settings.production_tag].commit_hash if settings.production_tag in tags else None


def production_baseline(project: Project, candidate: Experiment) -> Experiment | None:
    """The newest experiment of the commit in production: on the candidate's version, if any is."""
    if not (commit := production_commit(project)):
        return None
    setup = candidate.setup
    wanted = {"prompt_commit": commit, "split": setup.split}
    if not records.read_newest(project, **wanted, dataset_version=setup.dataset_version):
        records.read_newest(project, **wanted)
    experiment_id = project.tables.value(
        "select experiment_id from experiments where prompt_commit = $commit and is_complete "
        "and dataset_id = $dataset and split = $split and experiment_id != $candidate "
        "order by dataset_version = $version desc, start_time desc",
        commit=commit,
        dataset=setup.dataset_id,
        version=setup.dataset_version,
        split=setup.split,
        candidate=candidate.id,
    )
    return records.load(project, experiment_id) if experiment_id else None


def check_promotable(project: Project, prompt_commit: str | None) -> None:
    if not project.policy.write:
        raise UsageError("Moving the production tag needs `write: true` in the policy.")
    if not prompt_commit:
        raise UsageError(
            "The candidate names no prompt commit to promote. Set evaluation.prompt, and give the "
            "target a `prompt` parameter or evaluate with --prompt-commit."
        )


def promote(project: Project, comparison: Comparison) -> None:
    """The candidate must have passed against what is in production now."""
    baseline, candidate = comparison.baseline, comparison.candidate
    setup = candidate.setup
    check_promotable(project, setup.prompt_commit)
    if comparison.outcome != "passed":
        raise GoldgateError(
            f"The tag was not moved, as the gate is {comparison.outcome}. Give it a model, with "
            "evaluation.judge_model and `answer: judge`, or move the tag in the Prompt Hub."
        )
    settings = project.policy.evaluation
    if setup.prompt != settings.prompt:
        raise UsageError(
            f"{candidate.name} ran the prompt {setup.prompt!r}, not evaluation.prompt."
        )
    with project.exclusive("app_prompt"):
        live = production_commit(project)
        if live and live not in (baseline.setup.prompt_commit, setup.prompt_commit):
            raise GoldgateError(
                f"The tag was not moved: {settings.production_tag} is at {live[:8]}, which is not "
                "what the baseline ran. Compare with an experiment of that commit."
            )
        Prompts(project.api).move_tag(
            str(setup.prompt), settings.production_tag, str(setup.prompt_commit)
        )
