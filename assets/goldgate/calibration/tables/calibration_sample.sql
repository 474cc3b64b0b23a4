/*
kind = "public"
about = "One row per run in the random sample that the judge is measured on. Scores play no part in it."
key = ["run_id"]
preview = "select run_id, inclusion_probability from this order by run_id desc"

[columns]
run_id = ["text", "The run."]
inclusion_probability = ["double", "Its chance of being drawn. Null where that is not known."]
*/
with first_rates as (select id, arg_min(sampling_rate, observed_at) as first_rate from stg_rules group by id),

candidates as (
    select
        items.run_id,
        queues.sample_rate,
        draws.probability as drawn_rate,
        nullif(coalesce(rules.sampling_rate, first_rate), 0) as rule_rate,
        draw('calibration', items.run_id) as draw,
        items.source = 'file'
            or (items.added_by = 'rule' and coalesce(items.rule_id not in (select id from stg_rules where is_selective), true))
            as is_from_fair_rule
    from review_items as items
    left join stg_queues as queues using (queue_id)
    left join runs using (run_id)
    left join live(raw_draws) as draws on draws.day = runs.start_time::date and items.source != 'file'
    left join first_rates on first_rates.id = items.rule_id
    asof left join stg_rules as rules on rules.id = items.rule_id and items.added_at >= rules.observed_at
    where items.role = 'calibration'
)

select run_id, max(if(draw < drawn_rate, drawn_rate, rule_rate)) as inclusion_probability
from candidates
-- On a day that Goldgate did not draw from, a rule's runs are the sample, and a run that someone
-- picked by hand stays out even if the draw would have picked it.
where draw < drawn_rate or (is_from_fair_rule and (sample_rate is null or drawn_rate is null))
group by run_id
