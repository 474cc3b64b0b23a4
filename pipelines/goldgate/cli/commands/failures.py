import json

import click

_MODES = """
select
    mode,
    n_runs as runs,
    n_model_labelled as "model-labelled",
    format('{:.1f}% ({:.1f} to {:.1f})', 100 * share, 100 * share_low, 100 * share_high)
        as "share of production",
    format(
        '{:.1f}% ({:.1f} to {:.1f}) in {}',
        100 * latest.share::double,
        100 * latest.share_low::double,
        100 * latest.share_high::double,
        latest ->> 'version'
    ) as "latest version",
    trend,
    if(n_examples = 0 and n_runs > 0, 'NONE', n_examples::text) as examples
from (select *, by_version -> '$[#-1]' as latest from failure_modes)
order by share desc nulls last, n_runs desc, mode
"""
_FAILURES = """
select
    run_id as run,
    array_to_string(keys, ', ') as fails,
    array_to_string(modes, ', ') || if(labelled_by = 'model' and len(modes) > 0, ' (model)', '')
        as modes,
    left(array_to_string(notes, ' / '), 300) as notes
from failures
where $mode is null or list_contains(modes, $mode)
order by len(failures.notes) + len(failures.modes) = 0, start_time desc, run_id
limit $limit
"""
_TOTALS = """
select count(*), count(*) filter (len(modes) = 0), count(*) filter (len(modes) + len(notes) = 0)
from failures
"""
_UNASSIGNED = """
select array_to_string(notes, ' / ') from failures
where len(modes) = 0 and len(notes) > 0
order by md5(run_id)
limit 10000
"""


@click.group("failures", invoke_without_command=True)
@click.option("--mode", help="List only the runs with this failure mode.")
@click.option(
    "--limit", type=click.IntRange(0), default=20, show_default=True, help="Runs to list."
)
@click.pass_context
def command(context: click.Context, mode: str | None, limit: int) -> None:
    """Show why runs fail: the failure modes and the latest failures, as of the last run."""
    if context.invoked_subcommand:
        return
    from goldgate.cli.output import print_result
    from goldgate.errors import UsageError, suggest
    from goldgate.policy import load_policy
    from goldgate.tables.warehouse import open_warehouse

    policy = load_policy()
    if mode is not None and mode not in policy.failure_modes:
        hint = suggest(mode, policy.failure_modes)
        raise UsageError(f"--mode: the policy has no failure mode {mode!r}. {hint}")
    with open_warehouse(policy.data_dir) as warehouse:
        [(n_failed, n_unassigned, n_silent)] = warehouse.sql(_TOTALS).fetchall()
        click.echo(f"People have failed {n_failed:,} runs, of which {n_unassigned:,} have no mode.")
        if n_silent:
            click.echo(f"Of those, {n_silent:,} have no note either, and are listed last.")
        if n_unassigned > n_silent:
            click.echo("`goldgate failures suggest` gives ideas for modes.")
        if policy.failure_modes:
            click.echo()
            print_result(warehouse.execute(_MODES))
            if n_unassigned:
                click.echo("A run with no mode is in no share, so the true shares may be higher.")
            if n_unassigned > n_silent and not policy.judge.model:
                click.echo("Only reviewers give modes now. Set judge.model to have the notes read.")
        if n_failed and limit:
            click.echo()
            print_result(warehouse.execute(_FAILURES, {"mode": mode, "limit": limit}))


@command.command("suggest")
def suggest_modes() -> None:
    """Propose failure modes from the notes that have none. Nothing is changed."""
    from goldgate.cli.output import print_table, shown
    from goldgate.errors import GoldgateError
    from goldgate.policy import load_policy
    from goldgate.project import Project
    from goldgate.quality.suggestions import MOST_NOTES, commonest_phrases, proposed_modes
    from goldgate.services.models import REPLY_CACHE, ChatModel
    from goldgate.tables.warehouse import open_warehouse

    policy = load_policy()
    with open_warehouse(policy.data_dir) as warehouse:
        notes = [note for (note,) in warehouse.sql(_UNASSIGNED).fetchall()]
    if not notes:
        click.echo("No failed run has notes and lacks a mode, so there is nothing to go on.")
    elif not policy.judge.model:
        click.echo(
            f"With no judge.model in the policy, these are only the commonest phrases in the notes "
            f"of {len(notes):,} runs. They are not failure modes."
        )
        print_table(("phrase", "runs"), commonest_phrases(notes))
    else:
        with Project(policy) as project:
            model = ChatModel(policy.judge.model, project.lake.root / REPLY_CACHE)
            modes = proposed_modes(model, notes, policy.failure_modes)
        if not modes:
            raise GoldgateError("The model's reply named no new mode. Try a larger judge.model.")
        click.echo(f"# Proposed by the model from {min(len(set(notes)), MOST_NOTES)} notes.")
        click.echo("# To accept one, add it to the policy.\nfailure_modes:")
        for name, about in modes.items():
            click.echo(shown(f"  {name}: {json.dumps(about, ensure_ascii=False)}"))
