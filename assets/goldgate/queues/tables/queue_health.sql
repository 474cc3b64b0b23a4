/*
kind = "public"
about = "One row per queue and day, from start_date through today."
key = ["queue", "day"]
compute = "goldgate.queues.health:with_floods"
uses = ["queue_inflow", "item_stays", "feedback", "runs"]
metrics = "select queue || ' backlog', arg_max(backlog, day) from this group by queue"
preview = """
select queue, day, is_flood, inflow, completed, backlog, oldest_age_days
from this order by day desc, queue
"""

[columns]
queue = ["text", "The queue."]
day = ["date", "The day."]
inflow = ["integer", "Items added. queue_inflow gives their sources."]
own_inflow = ["integer", "Those that Goldgate added, and all in the leads' queue. They are never a flood."]
expected_inflow = ["double", "The rest, as like days of the four weeks before suggest. Null without a history."]
completed = ["integer", "Items that got their last review."]
removed = ["integer", "Items seen to be removed or expired without it."]
backlog = ["integer", "Items open at the end of the day."]
oldest_age_days = ["integer", "The age of the oldest of those."]
median_hours_to_complete = ["double", "From being added to being completed, for the day's completions."]
compared = ["integer", "The day's completions that have two or more counted reviews."]
disputed = ["integer", "Those on which reviewers disagreed or proposed a correction, settled since or not."]
dispute_rate = ["double", "disputed over compared."]
adjudicated = ["integer", "This queue's runs that got their first final from a lead that day."]
median_hours_to_adjudicate = ["double", "From their last review to that final."]
is_flood = ["boolean", "Whether that rest is both far above expected_inflow and too much for chance."]
flood_cause = ["text", "The likely cause: error_spike, judge_outage, one_rule or unknown."]
flood_source = ["text", "The source that rose the most."]

[checks.no_flood_now]
about = "Each queue has had about its usual inflow, today and yesterday."
advice = """`goldgate queue status` names the source. `goldgate queue drain {culprit}` shows what could be removed, \
and asks first."""
failing = "select distinct queue from this where is_flood and day >= current_date - 1"
blocking = false
*/
with days as (
    select queue, unnest(generate_series(setting('start_date')::date, current_date, interval 1 day))::date as day
    from (select distinct queue from stg_queues)
),

reviewed as (
    select run_id, count(*) as n_reviews, max(reviewed_at) as reviewed_at from reviews where is_counted group by run_id
),

contested as (
    select run_id from verdicts where not reviewers_agree union select run_id from proposals
),

stays as (
    select item_stays.* replace (review_items.run_id as run_id) from item_stays left join review_items using (item_id)
),

-- Items that came and went on the same days are counted together, which keeps the range join small.
cohorts as (
    select queue, added_at::date as came, coalesce(left_at::date, 'infinity') as went, count(*) as n_items
    from item_stays
    group by all
),

waiting as (
    select days.queue, day, sum(n_items) as backlog, day - min(came) as oldest_age_days
    from days
    join cohorts on cohorts.queue = days.queue and came <= day and day < went
    group by days.queue, day
),

came as (
    select
        queue,
        day,
        sum(inflow) as inflow,
        sum(inflow) filter (is_sent_by_goldgate(source) or queue in (select queue from stg_queues where role = 'adjudication'))
            as own_inflow
    from queue_inflow
    group by all
),

went as (
    select
        queue,
        left_at::date as day,
        count(completed_at) as completed,
        count(*) filter (completed_at is null) as removed,
        median(epoch(left_at - added_at) / 3600) filter (completed_at is not null) as median_hours_to_complete,
        count(completed_at) filter (n_reviews > 1 and role != 'adjudication') as compared,
        count(completed_at) filter (n_reviews > 1 and role != 'adjudication' and run_id in (from contested))
            as disputed
    from stays
    left join reviewed using (run_id)
    group by queue, day
),

settled as (
    select
        queue,
        final_at::date as day,
        count(*) as adjudicated,
        median(epoch(final_at - reviewed_at) / 3600) filter (final_at >= reviewed_at) as median_hours_to_adjudicate
    from (select run_id, min(set_at) as final_at from finals where is_by_lead group by run_id)
    join (select distinct queue, run_id from review_items semi join stg_queues using (queue_id)) using (run_id)
    left join reviewed using (run_id)
    group by queue, day
)

select
    queue,
    day,
    coalesce(inflow, 0)::integer as inflow,
    coalesce(own_inflow, 0)::integer as own_inflow,
    coalesce(completed, 0) as completed,
    coalesce(removed, 0) as removed,
    coalesce(backlog, 0)::integer as backlog,
    oldest_age_days,
    median_hours_to_complete,
    coalesce(compared, 0) as compared,
    coalesce(disputed, 0) as disputed,
    disputed / nullif(compared, 0) as dispute_rate,
    coalesce(adjudicated, 0) as adjudicated,
    median_hours_to_adjudicate
from days
left join came using (queue, day)
left join waiting using (queue, day)
left join went using (queue, day)
left join settled using (queue, day)
order by queue, day
