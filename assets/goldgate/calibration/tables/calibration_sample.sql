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
),

first_rates as (select id, arg_min(sampling_rate, observed_at) as first_rate from raw_rules group by id),

candidates as (
    select
        items.run_id,
        queues.sample_rate,
        draws.probability as drawn_rate,
        nullif(coalesce(rules.sampling_rate, first_rate), 0) as rule_rate,
        draw('calibration', items.run_id) as lot,
        items.source_type = 'RULE' and coalesce(items.source_rule_id not in (from selective_rules), true)
            as is_from_fair_rule
    from review_items as items
    join policy_queues as queues using (queue_id)
    left join runs using (run_id)
    left join live(raw_draws) as draws on draws.day = runs.start_time::date
    left join first_rates on first_rates.id = items.source_rule_id
    asof left join rule_versions as rules on rules.id = items.source_rule_id and items.added_at >= rules.observed_at
    where items.role = 'calibration'
)

select run_id, max(if(lot < drawn_rate, drawn_rate, rule_rate)) as inclusion_probability
from candidates
-- On a day that Goldgate did not draw from, a rule's runs are the sample, and a low lot does not
-- make a hand-picked run random.
where lot < drawn_rate or (is_from_fair_rule and (sample_rate is null or drawn_rate is null))
group by run_id
