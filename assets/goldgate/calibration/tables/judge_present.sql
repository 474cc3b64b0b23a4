/*
kind = "view"
about = """One row per rubric key and judge version: what is drifting now, and the day from which its runs \
show its present state."""
*/
with marked as (
    select
        *,
        arg_max(drifts, day) over version as last_drifts,
        max(day) filter (not is_drifting) over version as last_calm_day
    from judge_drift
    window version as (partition by key, judge_version)
),

days as (
    select
        *,
        -- An alarm comes some days after the change, which began when the evidence was last at zero.
        day < min(day) filter (is_alarm and day > coalesce(last_calm_day, '-infinity')) over version as is_before_alarm,
        list_bool_or([
            case drift when 'agreement' then agreement_cusum when 'leniency' then leniency_cusum else harshness_cusum end = 0
            for drift in last_drifts
        ]) as lacks_evidence
    from marked
    window version as (partition by key, judge_version)
)

select
    key,
    judge_version,
    any_value(last_drifts) as drifts,
    coalesce(max(day) filter (is_before_alarm and lacks_evidence) + 1, max(day) - 27) as since
from days
group by key, judge_version
