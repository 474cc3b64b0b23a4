"""The end of a refresh: a candidate, a trial and a verdict."""

from goldgate.judge.candidate import Say, propose
from goldgate.judge.release import promote_if_automatic
from goldgate.judge.trial import run_trial
from goldgate.project import Project
from goldgate.tables.session import Row


def try_candidate(project: Project, say: Say) -> Row | None:
    """Returns the trial's record, if there was one."""
    candidate = propose(project, say)
    trial = run_trial(project, candidate, say) if candidate else None
    if trial and (outcome := promote_if_automatic(project, trial)):
        say(outcome)
    return trial
