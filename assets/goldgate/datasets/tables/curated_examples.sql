/*
kind = "public"
about = "One row per example of an adopted dataset: who vouched for it, and why the gate holds it back."
key = ["source_example_id"]
metrics = "select coalesce(hold_reason, 'exportable'), count(*) from this group by all"
preview = """
select dataset, origin, hold_reason, count(*) as n_examples
from this group by all order by n_examples desc
"""

[columns]
source_example_id = ["text", "The example, in its own dataset."]
dataset_id = ["text", "That dataset."]
dataset = ["text", "Its name when it was adopted."]
origin = ["text", "curated or synthetic."]
vouched_by = ["text", "Who answers for it."]
hold_reason = ["text", "unreadable, no_reference, pii, not_uploadable or duplicate_input. Null if it is exportable."]
fault = ["text", "What is wrong with its content, or why LangSmith refused it."]
duplicate_of = ["text", "The run or adopted example that stands for its input."]
read_at = ["timestamptz", "When Goldgate first read it in this form."]
*/
with gated as (
    select
        id as source_example_id,
        stored.dataset_id,
        adoptions.name as dataset,
        if(is_synthetic, 'synthetic', adoptions.origin) as origin,
        vouched_by,
        stored.observed_at as read_at,
        input_hash,
        example_hash,
        coalesce(content.fault, refusals.reason) as fault,
        case
            when content.fault is not null then 'unreadable'
            when not has_reference then 'no_reference'
            when len(pii_kinds) > 0 then 'pii'
            when n_bytes > 20e6 or refusals.reason is not null then 'not_uploadable'
        end as own_hold_reason
    from curated_cases as content
    left join live(raw_refusals) as refusals using (id, source_hash)
    join live(raw_curated) as stored using (id)
    join (select id as dataset_id, name, origin, vouched_by from live(raw_adoptions)) as adoptions using (dataset_id)
),

-- A reviewed run outranks an adopted example, and of those the first to be read.
reviewed as (
    select input_hash, min(run_id) as standing
    from review_states
    join cases using (run_id)
    where hold_reason is null
    group by all
),

kept as (select example_hash, min(run_id) as standing from kept_examples where refusal is null group by all),

adopted as (
    select input_hash, arg_min(source_example_id, (first_read_at, source_example_id)) as standing
    from gated
    join (select id as source_example_id, min(observed_at) as first_read_at from raw_curated group by id)
        using (source_example_id)
    where own_hold_reason is null
    group by all
)

select
    gated.*,
    nullif(coalesce(reviewed.standing, kept.standing, adopted.standing), source_example_id) as duplicate_of,
    coalesce(own_hold_reason, if(duplicate_of is null, null, 'duplicate_input')) as hold_reason
from gated
left join reviewed using (input_hash)
left join kept using (example_hash)
left join adopted using (input_hash)
order by dataset, source_example_id
