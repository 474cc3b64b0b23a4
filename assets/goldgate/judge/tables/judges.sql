/*
kind = "public"
about = "One row per feedback key that a judge writes or may write, and rubric key that measures it."
key = ["judge_key", "key"]
preview = "select judge_key, key, judge, verdict, n_scores, tpr, tnr from this order by n_scores desc"

[columns]
judge_key = ["text", "The feedback key."]
key = ["text", "The rubric key on which people answer the same question. Empty if there is none."]
judge = ["text", "The live prompt with a short hash, or else the version that its latest score gives."]
n_scores = ["bigint", "How many scores the feedback key has, from this judge and any before it."]
verdict = ["text", "As in `judge_agreement`, or unmeasured, reversed or drifting."]
tpr = ["double", "Of the runs that people pass, the share that it passes now: since its drift began, or in its last four weeks."]
tnr = ["double", "Of the runs that people fail, the share that it fails, likewise."]
*/
with written as (
    select
        key as judge_key,
        count(*) as n_scores,
        arg_max_null(judge_version, created_at) as own_version,
        max(created_at) as last_at
    from feedback
    where role = 'judge'
    group by key
),

periods as (select unnest(keys) as key, * exclude (keys) from judge_prompt_versions),

live as (select key, judge_version, judge from periods where live_until is null),

known as (
    select
        judge_key,
        key,
        judge,
        n_scores,
        -- A commit that has not scored yet must not inherit the record of the one before it.
        case
            when exists (
                from periods as earlier
                where earlier.key = live.key
                    and earlier.judge_version != live.judge_version
                    and last_at between earlier.live_from and earlier.live_until
            ) then judge_version
            else coalesce(redact(own_version), judge_version, 'unknown')
        end as version
    from rubric
    left join live using (key)
    full join written using (judge_key)
    -- A prompt is taken to score every key that names none, until its scores show which it does.
    qualify n_scores > 0 or (judge is not null and count(n_scores) over (partition by judge) = 0)
)

select
    judge_key,
    coalesce(known.key, '') as key,
    coalesce(judge, nullif(version, 'unknown'), (select judge from judge_fields where field = judge_key), version) as judge,
    coalesce(n_scores, 0) as n_scores,
    judge_standing(n_items, looks_reversed, is_drifting, verdict) as verdict,
    coalesce(recent_tpr, tpr) as tpr,
    coalesce(recent_tnr, tnr) as tnr
from known
left join judge_agreement on judge_agreement.key = known.key and judge_version = version
order by judge_key, key
