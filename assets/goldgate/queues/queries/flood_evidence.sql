-- Evidence for the cause of a flood of $queue on $day.
with judged as (
    select
        run_id,
        min(created_at) as judged_at,
        bool_or(is_error) as has_failed,
        list_sort(list((key, score, value))) as scores
    from feedback
    where role = 'judge' and created_at >= $day - 2 and created_at < $day + 1
    group by run_id
),

-- A judge that fails silently gives run after run the same scores, and not its commonest ones.
streaks as (
    select
        *,
        row_number() over (order by judged_at, run_id)
            - row_number() over (partition by scores order by judged_at, run_id) as streak
    from judged
),

defaulted as (
    select run_id
    from streaks
    qualify has_failed or (
        count(*) over (partition by scores, streak) >= $min_streak
        and scores is distinct from (select mode(scores) from judged where judged_at < $day - 1)
    )
),

arrivals as (
    select
        count(*) filter (runs.status = 'ERROR') as n_errors,
        count(*) filter (run_id in (from defaulted)) as n_default_scores
    from item_stays
    left join runs using (run_id)
    where queue = $queue and added_at::date = $day and not is_sent_by_goldgate(item_stays.source)
),

sources as (
    select
        source,
        coalesce(sum(inflow) filter (day = $day), 0) as on_the_day,
        coalesce(sum(inflow) filter (day < $day), 0) as earlier
    from queue_inflow
    where queue = $queue and day between $day - $baseline_days and $day and not is_sent_by_goldgate(source)
    group by source
),

rises as (
    select source, on_the_day - coalesce($expected * earlier / nullif(sum(earlier) over (), 0), 0) as rise
    from sources
)

select n_errors, n_default_scores, source, rise from arrivals, rises order by rise desc, source limit 1
