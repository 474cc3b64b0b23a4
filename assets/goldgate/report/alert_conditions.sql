-- Everything that calls for an alert now, in names and counts. Today's data is partial, so "now" includes
-- yesterday.
with rates as (
    select
        concat_ws(' on ', key, coalesce(category, name)) as subject,
        count(passes) filter (start_time >= current_date - 1) as n_now,
        avg(passes::integer) filter (start_time >= current_date - 1) as rate_now,
        count(passes) filter (start_time < current_date - 1) as n_before,
        avg(passes::integer) filter (start_time < current_date - 1) as rate_before,
        avg(passes::integer) as rate
    from judge_scores
    join (select run_id, category, name, start_time from runs) using (run_id)
    where start_time >= current_date - 29
    group by all
)

select
    'flood' as kind,
    queue as subject,
    format(
        '{} items came on {}, against about {:.0f}. Likely cause: {}. Main source: {}.',
        inflow - own_inflow, day, expected_inflow, replace(flood_cause, '_', ' '), flood_source
    ) as detail
from queue_health
where is_flood and day >= current_date - 1
qualify day = max(day) over (partition by queue)

union all
select 'quality_drop', key, arg_min(reading, (not is_headline, difference))
from quality_changes
where is_current and (
    verdict = 'worse'
    -- A firing alert clears only when the fall is well short of sure, so that it does not come and go.
    or (
        difference + 0.75 * (difference_high - difference) < 0
        and key in (select subject from live(raw_alerts) where kind = 'quality_drop' and is_firing)
    )
)
group by key

union all
select 'backlog', queue, format('{} items are open, the oldest for {} days.', backlog, oldest_age_days)
from queue_health
where day = current_date and (backlog >= $backlog_items or oldest_age_days >= $backlog_age_days)

union all
select 'disputes', 'all queues', format('A lead is needed on {}.', counted(count(*), 'dispute'))
from review_outcomes
where state = 'disputed'
having count(*) >= $open_disputes

union all
select 'judge_drift', key || ' ' || judge, reading
from judge_status
where is_current and is_drifting

union all
select
    'score_drop',
    subject,
    format(
        'The judge passed {} of {} runs since yesterday, against {:.0f}% before.',
        round(coalesce(rate_now, 0) * n_now)::integer, n_now, 100 * rate_before
    )
from rates
where n_before >= 20 and if(
    subject in (select subject from live(raw_alerts) where kind = 'score_drop' and is_firing),
    -- A firing alert clears only when ten runs or more show that the rate has recovered.
    n_now < 10 or rate_before - rate_now >= $score_drop / 2,
    -- Four standard errors, as every key and route is tested every day.
    n_now >= 20
        and rate_before - rate_now >= greatest($score_drop, 4 * sqrt(rate * (1 - rate) * (1 / n_now + 1 / n_before)))
)

union all
select
    'audit_findings',
    format('{} in {}', replace(kind, '_', ' '), dataset),
    format('Examples: {}. Not repaired: {}.', count(*), count(*) filter (not is_repaired))
from audit_findings
group by dataset, audit_findings.kind

union all
select 'unsafe_trajectories', check_name, format('The agent has broken this invariant in {} since yesterday.', counted(count(*), 'run'))
from trajectory_checks
where not passed and start_time >= current_date - 1
group by check_name

order by kind, subject
