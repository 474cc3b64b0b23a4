/*
kind = "public"
about = "One row per run in the random sample that the judge is measured on. Scores play no part in it."
key = ["run_id"]

[columns]
run_id = ["text", "The run."]
inclusion_probability = ["double", "Its chance of being drawn. Null where that is not known."]
*/
with rule_versions as (
    select *, concat_ws(' ', filter, trace_filter, tree_filter, thread_filter) as conditions from raw_rules
),

-- Quoted values are left out, so that a filter on a tag named "feedback" stays a fair one.
selective_rules as (
    select id
    from rule_versions
    where regexp_matches(regexp_replace(conditions, '"(?:[^"\\]|\\.)*"', '', 'g'), '\b(feedback|error|has_error|status)', 'i')
)

select
    items.run_id,
    max(coalesce(queues.sample_rate, rules.sampling_rate)) as inclusion_probability
from review_items as items
join policy_queues as queues using (queue_id)
asof left join rule_versions as rules on rules.id = items.source_rule_id and items.added_at >= rules.observed_at
where items.role = 'calibration'
    and if(
        queues.sample_rate is null,
        items.source_type = 'RULE' and coalesce(items.source_rule_id not in (from selective_rules), true),
        draw('calibration', items.run_id) < queues.sample_rate
    )
group by items.run_id
