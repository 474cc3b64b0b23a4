/*
kind = "public"
about = """One row per rubric key, judge version and day with sampled runs: three CUSUMs against the \
version's first weeks. A promotion starts a new baseline."""
key = ["key", "judge_version", "day"]
compute = "goldgate.calibration.drift:judge_drift"
settings = ["calibration.drift"]
preview = """
select key, judge_version, day, is_drifting, drifts, status, agreement, baseline_agreement
from this qualify day = max(day) over (partition by key, judge_version)
order by day desc, is_drifting desc, key
"""

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
day = ["date", "When the runs started."]
status = ["text", "baseline, watched, or waiting while the day's reviews are still arriving."]
n_items = ["integer", "Sampled runs with both a judge's score and a reviewer's."]
agreement = ["double", "How often the judge gave the reviewers' verdict that day."]
leniency = ["double", "How much kinder its scores were than theirs, as a share of the scale."]
baseline_agreement = ["double", "Agreement over the baseline."]
baseline_leniency = ["double", "Leniency over the baseline."]
agreement_cusum = ["double", "The evidence so far that agreement has fallen."]
harshness_cusum = ["double", "The evidence so far that the judge has grown harsher."]
leniency_cusum = ["double", "The evidence so far that it has grown more lenient."]
is_alarm = ["boolean", "Whether a sum reached the threshold on this day."]
alarms = ["text[]", "Which did: agreement, harshness or leniency."]
is_drifting = ["boolean", "True from an alarm until later days show a return to the baseline."]
drifts = ["text[]", "Which of the three have not returned."]
reading = ["text", "The row in plain words."]
*/
-- Finals are left out. They come days after the reviews, so the baseline would hold them and the
-- latest days would not, and the difference would look like drift.
with compared as (
    select
        key,
        judge_version,
        day,
        is_pending,
        verdict_agreement(judge_passes, judge_label, panel.passes, panel.labels) as agrees,
        coalesce(
            (judge_score - panel.score) / (rubric.max - rubric.min) * if(lower_is_better, -1, 1),
            judge_passes::integer - panel.passes
        ) as kindness
    from judge_comparisons
    join rubric using (key)
    left join panel_scores as panel using (run_id, key)
)

select
    key,
    judge_version,
    day,
    day < current_date
        and (not bool_or(is_pending) or day < current_date - setting('calibration.drift.settle_days')::integer)
        as is_settled,
    -- A version that a promotion replaced keeps its history, and with it the reason that it went.
    (
        select count(*) from judge_prompt_versions
        where live_from::date <= day and list_contains(keys, key) and live_from < last_scored_at
    ) as n_promotions,
    count(agrees) as n_items,
    round(coalesce(sum(agrees), 0), 9) as n_agreed,
    round(coalesce(sum(kindness), 0), 9) as total_leniency,
    round(coalesce(sum(kindness ** 2), 0), 9) as squared_leniency,
    round(avg(agrees), 9) as agreement,
    round(avg(kindness), 9) as leniency
from compared
left join (select key, judge_version, max(scored_at) as last_scored_at from judge_scores group by all)
    using (key, judge_version)
group by key, judge_version, day, last_scored_at
order by key, judge_version, day
