/*
kind = "public"
about = """One row per queue: whether it keeps up, over the last 14 days. Everything is counted in items, so \
open_before + added - completed - removed = open."""
key = ["queue"]
preview = "select queue, verdict, open_before, added, completed, removed, open, days_to_clear from this order by queue"

[columns]
queue = ["text", "The queue."]
role = ["text", "Its role in the policy."]
open_before = ["integer", "Items that were open when those days began."]
added = ["integer", "Items added since, by this run too."]
completed = ["integer", "Items that got their last review."]
removed = ["integer", "Items removed or expired without it."]
open = ["integer", "Items open now."]
oldest_age_days = ["integer", "The age of the oldest of those."]
days_to_clear = ["double", "How long they would take at the pace of those days, with no new items. Null with no pace."]
verdict = ["text", "keeping_up if that is five days at most, or else catching_up, falling_behind, stalled or not_started."]
reading = ["text", "The row in plain words."]
url = ["text", "Its page in LangSmith."]
*/
with counts as (
    select
        queue,
        count(*) filter (added_at < first_day and coalesce(left_at >= first_day, true)) as open_before,
        count(*) filter (added_at >= first_day) as added,
        count(*) filter (left_at >= first_day and completed_at is not null) as completed,
        count(*) filter (left_at >= first_day and completed_at is null) as removed,
        count(*) filter (left_at is null) as open,
        current_date - (min(added_at) filter (left_at is null))::date as oldest_age_days,
        current_date + 1 - greatest(first_day, min(added_at)::date) as n_days
    from (select current_date - 13 as first_day, * from item_stays)
    group by queue, first_day
),

queues as (
    select
        queue,
        role,
        queue_id,
        coalesce(columns('^(open_before|added|completed|removed|open)$'), 0) as '\1',
        oldest_age_days,
        if(coalesce(counts.open, 0) = 0, 0, counts.open * n_days / nullif(counts.completed, 0)) as days_to_clear
    from stg_queues
    left join counts using (queue)
    where not is_deleted
),

judged as (
    select
        *,
        case
            when days_to_clear <= 5 then 'keeping_up'
            when completed = 0 then if(oldest_age_days <= 3, 'not_started', 'stalled')
            when open < open_before then 'catching_up'
            else 'falling_behind'
        end as verdict,
        if(open = 1, '1 item is open', format('{:,} items are open', open)) as waiting
    from queues
)

select
    *,
    case
        when open = 0 then 'No item is open.'
        when verdict = 'not_started' then waiting || ', all added in the last three days. None has been completed yet.'
        when verdict = 'stalled' then waiting || ', and none has been completed in two weeks.'
        when verdict = 'falling_behind' then waiting || format(
            ', against {:,} two weeks ago. Even with no new items, they would take about {:,.0f} days.', open_before, days_to_clear
        )
        when days_to_clear < 1.5 then waiting || ', which the recent pace would clear in about a day.'
        else waiting || format(', which the recent pace would clear in about {:,.0f} days.', days_to_clear)
    end as reading,
    regexp_replace((select arg_max(url, observed_at) from raw_projects), 'projects/p/[^/]*$', 'annotation-queues/')
        || url_encode(queue_id) as url
from judged
qualify row_number() over (partition by queue order by queue_id) = 1
order by queue
