/*
kind = "public"
about = """One row per rubric key and judge version: the judge's pass rate over all the runs that it scored, \
and that rate corrected for its errors on the calibration sample."""
key = ["key", "judge_version"]
compute = "goldgate.calibration.judge:pass_rates"
uses = ["judge_comparisons"]
metrics = "select concat_ws(' ', 'corrected', key, judge_version), corrected_rate from this"
preview = """
select key, judge_version, n_runs, n_reviewed, judge_rate, corrected_rate, corrected_low, corrected_high
from this order by key, judge_version
"""

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
n_runs = ["integer", "Runs that it scored."]
n_judge_errors = ["integer", "Runs on which it failed or gave no usable score. They are in neither rate."]
n_reviewed = ["integer", "Scored runs in the calibration sample that people have answered."]
judge_rate = ["double", "The share of scored runs that it passed."]
corrected_rate = ["double", "The share that reviewers would pass, estimated as in `quality` from this judge alone. Null with no reviewed sample."]
corrected_low = ["double", "Its lower 95% limit."]
corrected_high = ["double", "Its upper 95% limit."]
reading = ["text", "The row in plain words."]
*/
select
    key,
    judge_version,
    count(passes) as n_runs,
    count(problem) as n_judge_errors,
    avg(passes::integer) as judge_rate,
    coalesce(avg(score), 0) as mean_score
from judge_scores
group by key, judge_version
having n_runs > 0
order by key, judge_version
