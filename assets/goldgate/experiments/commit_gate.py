"""The whole gate for one commit of the app's prompt, with nobody at the keyboard."""

from goldgate.errors import UsageError
from goldgate.experiments import commits
from goldgate.experiments.app import App
from goldgate.experiments.comparison import Comparison, compare
from goldgate.experiments.results import Experiment
from goldgate.experiments.running import Trial
from goldgate.experiments.suite import published_split
from goldgate.project import Project


def gate_commit(project: Project, commit: str) -> Comparison:
    """Runs the commit in production too, unless it has been run on the same examples and judges."""
    settings, suite = project.policy.evaluation, published_split(project, None, None)

    def run(commit: str, beside: Experiment | None = None) -> Experiment:
        app = App.load(project, None, None, commit)
        if not app.takes_prompt:
            raise UsageError(
                f"{app.name} needs a `prompt` parameter, to be told which commit to run."
            )
        return Trial(project, app, suite, settings, beside).run(f"{settings.prompt}-{commit[:8]}")

    if not (live := commits.production_commit(project)):
        raise UsageError(
            f"No commit of {settings.prompt!r} has the tag {settings.production_tag!r}, so there "
            "is no baseline. Tag the one that the app uses."
        )
    candidate = run(commit)
    baseline = commits.production_baseline(project, candidate)
    if not baseline or _terms(baseline) != _terms(candidate):
        baseline = run(live, beside=candidate)
    comparison = compare(baseline, candidate, baseline.by_example().keys(), settings)
    if comparison.outcome == "passed" and settings.auto_promote and project.policy.write:
        commits.promote(project, comparison)
    return comparison


def _terms(experiment: Experiment) -> tuple[str, dict[str, str]]:
    setup = experiment.setup
    return setup.dataset_version, {key: record["judge"] for key, record in setup.judges.items()}
