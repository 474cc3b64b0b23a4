"""The judge's steps. The daily job keeps the sets current; only a refresh tries a candidate."""

from goldgate.judge.exports import export_sets
from goldgate.judge.publishing import publish_sets
from goldgate.judge.refresh import try_candidates
from goldgate.judge.sets import choose_sets, choose_sets_if_none
from goldgate.steps import Phase, Result, Run, read_only, skipped, step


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
            "select count(distinct run_id) filter (split = 'few-shot'), "
            "count(distinct run_id) filter (split = 'held-out') from judge_sets"
        )
        [(few_shot, held_out)] = sizes.fetchall()
        run.say(f"Sets: {few_shot:,} few-shot and {held_out:,} held-out runs, in {folder}.")
    return Result({"path": folder})


@step(
    Phase.WRITE,
    after=["judge_sets"],
    writes=["raw_judge_refusals", "raw_datasets"],
    skip_if=[read_only],
)
def judge_dataset(run: Run) -> Result:
    """The two sets as splits of a LangSmith dataset, tagged by their content."""
    tags = [published.tag for published in publish_sets(run.project)]
    return Result({"tag": ", ".join(tags)}) if tags else skipped("No judge has sets yet.")


@step(
    Phase.WRITE,
    after=["judge_exports", "judge_dataset", "raw_judge_versions"],
    writes=["raw_judge_versions", "raw_judge_guidelines", "raw_judge_refusals", "raw_datasets"],
    on_demand=True,
)
def raw_judge_trials(run: Run) -> Result:
    trials = try_candidates(run.project, run.say)
    figures = {
        f"{trial['prompt']} {name}" if len(trials) > 1 else name: trial["decision"][name]
        for trial in trials
        for name in ("verdict", "reason", "gain", "p_value")
    }
    return Result(figures or {"skipped": "No candidate was tried."}, value=trials)
