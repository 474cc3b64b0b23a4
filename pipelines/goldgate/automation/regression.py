"""Runs the regression gate on each new commit of the app's prompt."""

import warnings

import dagster as dg

from goldgate.api.prompts import Prompts
from goldgate.experiments.commits import production_commit
from goldgate.graph import ProjectResource, explaining
from goldgate.policy import Policy

JOB_NAME = "goldgate_regression_gate"

# Dagster passes this argument itself when it copies the sensor, and then warns on every command.
warnings.filterwarnings("ignore", ".*`owners` of initializer `SensorDefinition", dg.BetaWarning)


class CommitConfig(dg.Config):
    commit: str = "latest"
    """A hash or tag of the app's prompt."""


@dg.op
@explaining
def gate_prompt_commit(
    context: dg.OpExecutionContext, goldgate: ProjectResource, config: CommitConfig
) -> None:
    """Fails on a regression, with the summary in its metadata."""
    from goldgate.experiments.commit_gate import gate_commit  # Slow to import, and seldom needed.
    from goldgate.experiments.summary import markdown, verdict

    comparison = gate_commit(goldgate, config.commit)
    metadata = {"summary": dg.MetadataValue.md(markdown(comparison))}
    if not comparison.passed:
        raise dg.Failure(verdict(comparison), metadata, allow_retries=False)
    context.add_output_metadata(metadata)


def definitions(policy: Policy) -> dg.Definitions:
    prompt = policy.evaluation.prompt
    if not (prompt and policy.evaluation.target):
        return dg.Definitions()

    @dg.job(name=JOB_NAME, executor_def=dg.in_process_executor)
    def job() -> None:
        """Evaluates a commit of the app's prompt against the one in production."""
        gate_prompt_commit()

    @dg.sensor(job=job, minimum_interval_seconds=120, default_status=dg.DefaultSensorStatus.RUNNING)
    @explaining
    def goldgate_prompt_commits(goldgate: ProjectResource) -> dg.RunRequest | dg.SkipReason:
        """Starts the gate once on the newest commit, unless it is live or has been run."""
        newest = next((commit.hash for commit in Prompts(goldgate.api).commits(prompt)), None)
        evaluated = "select count(*) from experiments where prompt_commit = $commit"
        if newest in (None, production_commit(goldgate)):
            return dg.SkipReason("No commit is newer than production.")
        if goldgate.tables.value(evaluated, commit=newest):
            return dg.SkipReason("The newest commit has been evaluated.")
        config = dg.RunConfig(ops={"gate_prompt_commit": CommitConfig(commit=str(newest))})
        return dg.RunRequest(run_key=newest, run_config=config)

    return dg.Definitions(jobs=[job], sensors=[goldgate_prompt_commits])
