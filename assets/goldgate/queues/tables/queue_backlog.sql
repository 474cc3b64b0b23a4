/*
kind = "public"
about = "One row per open queue item."
key = ["item_id"]
preview = "select queue, run_id, age_days, reviews_missing, lapsed_reservations from this order by age_days desc"

[columns]
item_id = ["text", "The item. For one that Goldgate has just added, its own record of that."]
queue = ["text", "Its queue."]
run_id = ["text", "The run. Null for a thread."]
thread_id = ["text", "The thread, if all of it is queued, as in runs."]
source = ["text", "What sent it, as in queue_inflow."]
added_at = ["timestamptz", "When it was queued."]
age_days = ["integer", "Days since then."]
reviews_missing = ["integer", "Reviews that it still needs."]
lapsed_reservations = ["integer", "Times that someone held it and let it go unreviewed. Inferred from snapshots, which miss any reservation made and lost between two of them."]

[checks.reservations_end_in_reviews]
about = "A reviewer who opens a queue item goes on to complete it."
advice = """They were opened and left twice or more, so may be unclear or too long. \
`goldgate sql "from queue_backlog where lapsed_reservations >= 2"` says where they wait."""
failing = "select coalesce(run_id, item_id) from this where lapsed_reservations >= 2"
blocking = false
*/
with snapshots as (
    select
        id as item_id,
        lag(reserved_by) over (partition by id order by observed_at) as held_before,
        list_concat(reserved_by, completed_by) as holding_or_done
    from stg_assignment_versions
    where id in (select item_id from item_stays where status = 'open')
),

lapses as (
    select
        item_id,
        sum(len([person for person in held_before if not list_contains(holding_or_done, person)]))
            as lapsed_reservations
    from snapshots
    group by item_id
)

select
    item_id,
    queue,
    run_id,
    redact_thread(thread_id) as thread_id,
    source,
    added_at,
    current_date - added_at::date as age_days,
    greatest(reviewers - len(completed_by), 1) as reviews_missing,
    coalesce(lapsed_reservations, 0) as lapsed_reservations
from item_stays
left join lapses using (item_id)
where status = 'open'
order by added_at, item_id
