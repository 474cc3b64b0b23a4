/*
kind = "internal"
about = "One row per rubric key and wording that it has had, in a queue's form or in the policy."
key = ["key", "wording"]

[columns]
key = ["text", "The rubric key."]
wording = ["integer", "1 for the first."]
asked_from = ["timestamptz", "When Goldgate saw it replace the one before. Null for the first."]
is_current = ["boolean", "Whether it is the last."]
*/
with versions as (
    select key, queue_id, observed_at, wording from stg_questions where is_question
    union all
    -- Writing down in the policy what a form already asks changes nothing.
    select key, null, observed_at, wording from raw_asked_keys where wording is not null
),

compared as (
    select
        *,
        regexp_replace(lower(coalesce(wording, '')), '[\s\pP]+', '', 'g') as letters,
        lag(letters) over (partition by key, queue_id order by observed_at) as before
    from versions
),

-- One rewording reaches the policy and each queue at different moments.
changes as (
    from compared
    where letters != before and observed_at > (select min(observed_at) from raw_asked_keys)
    qualify letters is distinct from lag(letters) over (partition by key order by observed_at)
),

periods as (
    select key, null as asked_from from rubric
    union
    select key, observed_at from changes semi join rubric using (key)
)

select
    *,
    row_number() over (partition by key order by asked_from nulls first) as wording,
    wording = count(*) over (partition by key) as is_current
from periods
