"""A whole refresh: new sets, a candidate, a trial and a verdict."""

from goldgate.judge.candidate import Say, propose
from goldgate.judge.hub import read_versions
from goldgate.judge.publishing import export_sets, publish_sets
from goldgate.judge.release import promote_if_automatic
from goldgate.judge.sets import choose_sets
from goldgate.judge.trial import run_trial
from goldgate.project import Project
from goldgate.tables.session import Row


def refresh(project: Project, say: Say) -> Row | None:
    """Returns the trial's record, if there was one."""
    if not project.tables.value("select count(*) from judge_labels"):
        say("No run has settled labels yet. `goldgate run` reads the reviews.")
        return None
    read_versions(project)
    choose_sets(project)
    folder = export_sets(project)
    sizes = project.tables.query(
        "select count(*) filter (split = 'few-shot'), count(*) filter (split = 'held-out') "
        "from judge_sets"
    )
    [(few_shot, held_out)] = sizes.fetchall()
    say(f"Sets: {few_shot:,} few-shot and {held_out:,} held-out runs, in {folder}.")
    publish_sets(project)
    return try_candidate(project, say)


def try_candidate(project: Project, say: Say) -> Row | None:
    candidate = propose(project, say)
    trial = run_trial(project, candidate, say) if candidate else None
    if trial and (outcome := promote_if_automatic(project, trial)):
        say(outcome)
    return trial
