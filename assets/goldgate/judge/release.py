"""Moving the production tag: forward on evidence, and back again."""

from goldgate.errors import GoldgateError, UsageError
from goldgate.ingest.prompts import read_versions
from goldgate.judge.hub import Hub
from goldgate.judge.prompt import runs_shown
from goldgate.lake.forgotten import FORGOTTEN
from goldgate.project import Project
from goldgate.tables.session import Row

_TRIALS = """
    select decision ->> 'verdict' as verdict, decision ->> 'reason' as reason,
        production_commit, candidate_commit
    from live(raw_judge_trials)
    where prompt = $prompt
    order by asked_at desc
"""


def promote(project: Project) -> str:
    """Puts the latest trial's candidate live, if it won against what is live now."""
    with project.exclusive("judge"):
        hub, trials = _look(project)
        if not trials:
            raise GoldgateError("No trial has been run. Run `goldgate judge refresh` with a model.")
        trial, live = trials[0], hub.production and hub.production.commit_hash
        if trial["verdict"] != "promote":
            raise GoldgateError(f"The latest verdict is {trial['verdict']!r}. {trial['reason']}")
        if not (commit := trial["candidate_commit"]):
            raise GoldgateError(
                "The candidate is not committed. `goldgate judge refresh` says why."
            )
        if live == commit:
            return f"{hub.name}:{commit[:8]} is already in production."
        if live != trial["production_commit"] and (live or hub.peoples_commits):
            raise GoldgateError(
                "Production has changed since the trial, so its verdict no longer holds. "
                "Run `goldgate judge refresh`."
            )
        if not (manifest := hub.own_commits.get(commit)):
            raise GoldgateError("The candidate's commit is gone. Run `goldgate judge refresh`.")
        shown = runs_shown(manifest)
        if project.tables.value(f"from {FORGOTTEN} where list_contains($shown, id)", shown=shown):
            raise GoldgateError(
                "The candidate shows a run that has been forgotten. Run `goldgate judge refresh`."
            )
        _move(project, hub, commit)
        return f"Promoted {hub.name}:{commit[:8]}. `goldgate judge rollback` undoes this."


def promote_if_automatic(project: Project, trial: Row) -> str | None:
    """Never promotes a commit that was live before: someone rolled it back on purpose."""
    is_wanted = project.policy.judge.auto_promote and trial["decision"]["verdict"] == "promote"
    if not (is_wanted and project.policy.write and (commit := trial.get("candidate_commit"))):
        return None
    read_versions(project)
    if project.tables.value(
        "from judge_prompt_versions where judge_version = $commit", commit=commit
    ):
        return f"{commit[:8]} has been live before. Only `goldgate judge promote` puts it back."
    return promote(project)


def rollback(project: Project) -> str:
    """Puts back the commit that the live one was promoted over."""
    with project.exclusive("judge"):
        hub, trials = _look(project)
        live = hub.production and hub.production.commit_hash
        won = (t for t in trials if t["verdict"] == "promote" and t["candidate_commit"] == live)
        if not (live and (trial := next(won, None))):
            raise GoldgateError(
                f"The live commit of {hub.name} was not promoted by Goldgate, so there is nothing "
                "to undo. Move its tag in the Prompt Hub."
            )
        _move(project, hub, trial["production_commit"])
        return f"Rolled {hub.name} back from {live[:8]} to {trial['production_commit'][:8]}."


def _look(project: Project) -> tuple[Hub, list[Row]]:
    if not project.policy.write:
        raise UsageError("This moves a tag in LangSmith. Set `write: true` in the policy.")
    project.lake.refresh()
    hub = Hub(project)
    return hub, project.tables.rows(_TRIALS, prompt=hub.name)


def _move(project: Project, hub: Hub, commit: str) -> None:
    hub.prompts.move_tag(hub.name, project.policy.judge.production_tag, commit)
    read_versions(project)
