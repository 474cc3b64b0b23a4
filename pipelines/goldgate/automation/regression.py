"""Runs the regression gate on each new commit of the app's prompt."""

import warnings
from functools import partial

import dagster as dg
from pydantic import Field

from goldgate.api.prompts import Prompts
from goldgate.experiments.commits import production_commit
from goldgate.orchestration.record import Events, recording
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.ticks import launch_once
from goldgate.project import Project

JOB_NAME = "goldgate_regression_gate"

# Dagster passes this argument itself when it copies the sensor, and then warns on every command.
warnings.filterwarnings("ignore", ".*`owners` of initializer `SensorDefinition", dg.BetaWarning)


class CommitConfig(dg.Config):
    commit: str = Field("latest", description="The hash or tag of the app's prompt to evaluate.")


def gate(project: Project, commit: str) -> dict[str, dg.MarkdownMetadataValue]:
    """Fails on a regression, or if it cannot tell. Either way, the metadata has the summary."""
    from goldgate.experiments.commit_gate import gate_commit  # Slow to import, and seldom needed.
    from goldgate.experiments.spending import spending
    from goldgate.experiments.summary import markdown, verdict

    comparison = gate_commit(project, commit)
    spent = [spending(project, side) for side in (comparison.baseline, comparison.candidate)]
    metadata = {"summary": dg.MetadataValue.md(markdown(comparison, spent))}
    if not comparison.is_accepted(project.policy.evaluation):
        raise dg.Failure(verdict(comparison), metadata, allow_retries=False)
    return metadata


def definitions(scope: Scope) -> dg.Definitions:
    prompt = scope.policy.evaluation.prompt
    if not (prompt and scope.policy.evaluation.target):
        return dg.Definitions()
    op_name = scope.qualified("gate_prompt_commit")

    @dg.op(name=op_name, required_resource_keys={scope.prefix}, out=dg.Out(dg.Nothing))
    def gate_prompt_commit(context: dg.OpExecutionContext, config: CommitConfig) -> Events:
        """Runs the app on the dataset with both commits, and fails on a regression."""
        with recording(scope, context) as recorder:
            work = partial(gate, scope.project(context), config.commit)
            metadata = yield from recorder.attempt(op_name, work)
        yield dg.Output(None, metadata=metadata)

    about = "Evaluates a commit of the app's prompt against the one in production."
    job = scope.op_job(JOB_NAME, about, gate_prompt_commit)

    @scope.sensor(job, seconds=120)
    def goldgate_prompt_commits(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Starts the gate once on the newest commit, unless it is live or has been run."""
        project = scope.project(context)
        newest = next((commit.hash for commit in Prompts(project.api).commits(prompt)), None)
        evaluated = "select count(*) from experiments where prompt_commit = $commit"
        if newest in (None, production_commit(project)):
            return dg.SkipReason("No commit is newer than production.")
        if project.tables.value(evaluated, commit=newest):
            return dg.SkipReason("The newest commit has been evaluated.")
        config = dg.RunConfig(ops={op_name: CommitConfig(commit=str(newest))})
        why = f"The app's prompt has the new commit {newest:.8}."
        return launch_once(context, str(newest), why, run_config=config)

    return dg.Definitions(jobs=[job], sensors=[goldgate_prompt_commits])
