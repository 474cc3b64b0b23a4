"""Moving the production tag: forward on evidence, and back again."""

from collections.abc import Callable

from goldgate.errors import GoldgateError, UsageError
from goldgate.ingest.prompts import read_versions
from goldgate.judge.hub import Hub
from goldgate.judge.prompt import runs_behind
from goldgate.judge.roster import for_each, prompt_names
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


def promote(project: Project, only: str | None = None) -> str:
    """Puts each prompt's latest candidate live, if it won against what is live now."""
    return _where_possible(_promote, project, only)


def rollback(project: Project, only: str | None = None) -> str:
    """Puts back the commit that each live one was promoted over."""
    return _where_possible(_rollback, project, only)


def _where_possible(move: Callable[[Project, str], str], project: Project, only: str | None) -> str:
    """Fails only if no prompt could be moved."""
    if not project.policy.write:
        raise UsageError("This moves a tag in LangSmith. Set `write: true` in the policy.")
    moved, failure = for_each(prompt_names(project, only), lambda name: move(project, name))
    if failure and not moved:
        raise failure
    return "\n".join([*moved, str(failure)] if failure else moved)


def _promote(project: Project, name: str) -> str:
    with project.exclusive("judge"):
        hub, trials = _look(project, name)
        if obstacle := hub.why_the_tag_is_idle():
            raise GoldgateError(f"Moving the tag would change nothing. {obstacle}")
        if not trials:
            raise GoldgateError(
                f"No trial has been run. One needs a judge.model and "
                f"{project.policy.judge.held_out_min} held-out runs, and "
                "`goldgate judge refresh` says which is missing."
            )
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
        shown = runs_behind(manifest)
        if project.tables.value(f"from {FORGOTTEN} where list_contains($shown, id)", shown=shown):
            raise GoldgateError(
                "The candidate shows a run that has been forgotten. Run `goldgate judge refresh`."
            )
        _move(project, hub, commit)
        said = f"Promoted {name}:{commit[:8]}. `goldgate judge rollback` undoes this."
        # No refusal: a team's own code may pull the tag, and a key may not list evaluators.
        unseen = (
            " Goldgate sees no online evaluator of this project that uses the prompt, so check "
            "that your judge pulls this tag."
        )
        return said if hub.evaluator else said + unseen


def promote_if_automatic(project: Project, trial: Row) -> str | None:
    """Never promotes a commit that was live before: someone rolled it back on purpose."""
    is_wanted = project.policy.judge.auto_promote and trial["decision"]["verdict"] == "promote"
    if not (is_wanted and project.policy.write and (commit := trial.get("candidate_commit"))):
        return None
    read_versions(project)
    was_live = "from judge_prompt_versions where prompt = $name and judge_version = $commit"
    if project.tables.value(was_live, name=trial["prompt"], commit=commit):
        return f"{commit[:8]} has been live before. Only `goldgate judge promote` puts it back."
    return _promote(project, trial["prompt"])


def _rollback(project: Project, name: str) -> str:
    with project.exclusive("judge"):
        hub, trials = _look(project, name)
        live = hub.production and hub.production.commit_hash
        won = (t for t in trials if t["verdict"] == "promote" and t["candidate_commit"] == live)
        if not (live and (trial := next(won, None))):
            raise GoldgateError(
                f"This lake has no trial that promoted the live commit of {hub.name}, so there is "
                "nothing to undo. Move its tag in the Prompt Hub."
            )
        _move(project, hub, trial["production_commit"])
        return f"Rolled {hub.name} back from {live[:8]} to {trial['production_commit'][:8]}."


def _look(project: Project, name: str) -> tuple[Hub, list[Row]]:
    project.lake.refresh()
    hub = Hub(project, name)
    return hub, project.tables.rows(_TRIALS, prompt=hub.name)


def _move(project: Project, hub: Hub, commit: str) -> None:
    hub.prompts.move_tag(hub.name, project.policy.judge.production_tag, commit)
    read_versions(project)
