/*
kind = "view"
about = "What needs attention among the reviewers and in the queues."
*/
-- Nothing needs doing about a key that is no longer asked, or a person who no longer answers it.
with lately as (
    select key, reviewer
    from answers
    group by key, reviewer
    qualify coalesce(max(answered_at) >= max(max(answered_at)) over () - interval 14 days, true)
),

floods as (
    select
        4 as rank,
        'flood' as kind,
        queue as subject,
        format(
            '{} was flooded on {}: {:,} items where {:,.0f} were expected{}. {:,} are still open.',
            queue, day_name(day), inflow - own_inflow, expected_inflow,
            case flood_cause
                when 'judge_outage' then ', probably from a judge outage'
                when 'error_spike' then ', probably from a spike of errors'
                when 'one_rule' then ', mostly from ' || flood_source
                else ''
            end,
            n_open
        ) as finding,
        if(
            role = 'triage',
            'See what can be removed. It keeps a sample, and asks first.',
            'Removing them would bias what this queue measures. Review them, and slow what feeds it.'
        ) as next_step,
        if(
            role = 'triage',
            concat_ws(' ', 'goldgate queue drain --day', day, if(starts_with(queue, '-'), '--', null), shell_word(queue)),
            null
        ) as command,
        'report.html#' || having_fact('open', queue) || '&' || having_fact('queued', day) as link,
        null::text as url,
        null::text[] as run_ids
    from queue_health
    join (select queue, role from queue_status) using (queue)
    join (
        select
            queue,
            added_at::date as day,
            count(*) filter (status = 'open') as n_open,
            count(*) filter (status = 'removed') as n_removed
        from item_stays
        where not is_sent_by_goldgate(source)
        group by all
    ) using (queue, day)
    -- A flood that has been worked off or drained is over.
    where is_flood and n_open > greatest(expected_inflow, (inflow - own_inflow) / 4) and n_removed < n_open / 2
    qualify day = max(day) over (partition by queue)
),

leads_work as (
    select
        count(*) filter (status != 'expired') as n_runs,
        count(*) filter (status != 'expired' and hold_reason = 'disputed') as n_disputed,
        count(*) filter (status = 'queued') as n_queued,
        count(*) filter (status = 'expired') as n_expired,
        count(*) filter (source = 'file') as n_in_files,
        arg_min(run_id, (decided_at, run_id), 3) filter (status != 'expired') as run_ids
    from lead_backlog
    left join (select run_id, source from runs) using (run_id)
),

for_leads as (
    select
        5,
        'adjudication',
        queue,
        format('A lead is needed on {}, {:,} of them disputed.', counted(n_runs, 'run'), n_disputed)
            || if(n_expired > 0, format(' Another {:,} expired in LangSmith before a lead saw them.', n_expired), ''),
        case
            when n_queued = n_runs then format('Work through the queue {}, which holds them all.', queue)
            when n_queued > 0 then format('Work through the queue {}, which holds {:,} of them.', queue, n_queued)
            when n_in_files = n_runs
                then 'Read them. A lead answers in a file, under an email that `leads` lists. `KEY.final` settles a dispute, '
                    || 'and a failed run needs `corrected_output.final` or `exclude.final`.'
            when queue is null then 'Set finals in LangSmith. To have them queued, give the policy a queue with `role: adjudication`'
                || if(setting('write')::boolean, '.', ', and `write: true`.')
            when setting('write')::boolean then format('The next run adds them to the queue {}.', queue)
            else format('Set finals in LangSmith, or set `write: true` and the next run adds them to the queue {}.', queue)
        end || if(n_in_files between 1 and n_runs - 1, format(' The {:,} from files are settled there, and not queued.', n_in_files), ''),
        null,
        'conversations.html#' || having_fact('waits', 'a lead'),
        if(n_queued > 0, url, null),
        run_ids
    from leads_work
    left join (select queue, url from queue_status where role = 'adjudication' limit 1) on true
    where n_runs > 0
),

unclear as (
    select
        6,
        'unclear_rubric',
        key,
        format('Reviewers do not agree on {}: alpha is {:.2f} over {:,} runs.', key, alpha, n_items),
        'Read where they split, then reword the question or add examples to it.',
        null,
        'conversations.html#' || having_fact('split', key),
        null,
        null
    from reviewer_agreement
    semi join lately using (key)
    where verdict = 'unclear_rubric'
),

outliers as (
    select
        9,
        'reviewer_bias',
        reviewer,
        format('{} is {} on {}, against the median reviewer.', reviewer, leaning, listed(list(key order by p_value, key))),
        'Go through a few shared runs together. Their answers still count.',
        null,
        'conversations.html#' || having_fact('reviewer', reviewer) || '&' || having_fact('split', arg_min(key, (p_value, key))),
        null,
        null
    from reviewer_bias
    semi join lately using (key, reviewer)
    where is_outlier
    group by reviewer, leaning
),

old_items as (
    select queue, count(*) as n_old, arg_max(run_id, (age_days, run_id), 3) filter (run_id is not null) as run_ids
    from queue_backlog
    where age_days > 7
    group by queue
),

backlogs as (
    select
        if(verdict in ('falling_behind', 'stalled'), 6, 10),
        'backlog',
        queue,
        case verdict
            when 'falling_behind' then format('{} is falling behind. {}', queue, reading)
            when 'stalled' then format('{} has stalled. {}', queue, reading)
            else format('{} has {} open for over a week.', queue, counted(n_old, 'item'))
        end,
        if(
            verdict = 'falling_behind',
            'See how many people it needs, and what would lighten the work.',
            'Review the oldest first, as traces can expire after 14 days.'
        ),
        if(verdict = 'falling_behind', 'goldgate queue staffing', null),
        'report.html#' || having_fact('open', queue),
        url,
        run_ids
    from queue_status
    left join old_items using (queue)
    -- The leads' queue and a flooded one have their step already.
    where role != 'adjudication'
        and queue not in (select subject from floods)
        and (verdict in ('falling_behind', 'stalled') or n_old > 0)
),

single_reviews as (
    select
        12,
        'single_reviews',
        null,
        format('No run has two reviews of {}, so whether reviewers agree is unknown.', listed(list(key order by key))),
        format('A second review of about {} runs would give a first verdict.', max(more_runs_needed)),
        null,
        'report.html#reviewers',
        null,
        null
    from reviewer_agreement
    semi join lately using (key)
    where n_items = 0 and n_reviewed > 0
    having count(*) > 0
)

from floods
union all from for_leads
union all from unclear
union all from outliers
union all from backlogs
union all from single_reviews
