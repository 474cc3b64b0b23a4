-- The candidates for review, each with the first of $queues that takes it.
with candidates as (
    from review_candidates
    -- A run is queued once, and the random sample has first claim. Only an unsafe one does not wait for room there.
    where if(
        reason = 'unsafe_trajectory',
        run_id not in (select unnest($sampled_now::text[])),
        reason != 'calibration_sample'
    )
),

queues as (
    select unnest($queues, max_depth := 2), generate_subscripts($queues, 1) as preference
),

offers as (
    select
        name as queue,
        run_id,
        if(item_type = 'thread', thread_id, null) as thread_id,
        start_time,
        [each for each in reasons if list_contains(route, each)] as reasons,
        coalesce(nullif(times_asked, 0)::text, '') as occasion,
        position
    from candidates
    -- The unredacted thread id is the one that LangSmith knows.
    join (select run_id, thread_id from stg_runs where start_time >= $since) using (run_id)
    join queues on list_has_any(reasons, route) and (is_high_risk or not high_risk_only)
    qualify row_number() over (partition by run_id order by preference) = 1
)

select * exclude (position)
from offers
qualify row_number() over (partition by coalesce(thread_id, run_id) order by position) = 1
order by position
