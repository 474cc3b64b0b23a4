"""The end of a refresh: for each prompt a candidate, a trial and a verdict."""

from goldgate.ingest.prompts import read_versions
from goldgate.judge.candidate import propose
from goldgate.judge.exports import export_sets
from goldgate.judge.grading import Say
from goldgate.judge.publishing import publish_set
from goldgate.judge.release import promote_if_automatic
from goldgate.judge.roster import for_each, prompt_names
from goldgate.judge.sets import choose_sets
from goldgate.judge.trial import run_trial
from goldgate.project import Project
from goldgate.tables.session import Row


def try_candidates(project: Project, say: Say, only: str | None = None) -> list[Row]:
    """Returns the records of the trials that there were."""
    names = prompt_names(project, only)

    def try_one(name: str) -> Row | None:
        if len(names) > 1:
            say(f"Judge {name}:")
        candidate = propose(project, name, say)
        trial = run_trial(project, candidate, say) if candidate else None
        if trial and (outcome := promote_if_automatic(project, trial)):
            say(outcome)
        return trial

    trials, failure = for_each(names, try_one)
    if failure:
        raise failure
    return [trial for trial in trials if trial]


def refresh_one(project: Project, name: str, say: Say) -> list[Row]:
    """What the job does for all prompts. The others keep their sets and their error budgets."""
    read_versions(project)
    choose_sets(project, prompt_names(project, name))
    export_sets(project)
    publish_set(project, name)
    return try_candidates(project, say, name)
