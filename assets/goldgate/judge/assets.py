"""The judge's steps. The daily job keeps the sets current; only a refresh tries a candidate."""

from goldgate.judge.publishing import export_sets, publish_sets
from goldgate.judge.refresh import try_candidate
from goldgate.judge.sets import choose_sets, choose_sets_if_none
from goldgate.steps import Phase, Result, Run, step


@step(
    after=["judge_labels", "judge_prompt_versions"],
    writes=["raw_judge_placements"],
    options={"choose_again": "Choose the judge's sets anew, even though there are some."},
)
def raw_judge_sets(run: Run) -> Result:
    choose = choose_sets if "choose_again" in run.options else choose_sets_if_none
    return Result({"changed": bool(choose(run.project).stored)})


@step(after=["judge_sets"])
def judge_exports(run: Run) -> Result:
    """The few-shot and held-out sets, as JSON Lines."""
    folder = export_sets(run.project)
    if "choose_again" in run.options:
        sizes = run.project.tables.query(
            "select count(*) filter (split = 'few-shot'), count(*) filter (split = 'held-out') "
            "from judge_sets"
        )
        [(few_shot, held_out)] = sizes.fetchall()
        run.say(f"Sets: {few_shot:,} few-shot and {held_out:,} held-out runs, in {folder}.")
    return Result({"path": folder})


@step(Phase.WRITE, after=["judge_sets"])
def judge_dataset(run: Run) -> Result:
    """The two sets as splits of a LangSmith dataset, tagged by their content."""
    published = publish_sets(run.project)
    return Result({"tag": published[1]} if published else {})


@step(
    Phase.WRITE,
    after=["judge_exports", "judge_dataset", "raw_judge_versions"],
    writes=["raw_judge_versions"],
    on_demand=True,
)
def raw_judge_trials(run: Run) -> Result:
    trial = try_candidate(run.project, run.say)
    figures = ("verdict", "reason", "gain", "p_value")
    return Result({name: trial["decision"][name] for name in figures} if trial else {}, value=trial)
