-- All that a list of runs can be filtered by. Each figure links to the facts that its runs share.
-- There may be millions of facts, so they stay in views until a shortlist of runs is chosen.
create temporary view own_facts as
with mistakes as (
    select run_id, judged, direction from judge_disagreements join judge_status using (key, judge_version)
)

select run_id, 'status' as facet, coalesce(hold_reason, 'approved') as value from review_states
union all select run_id, 'waits', 'a lead' from lead_backlog where status != 'expired'
union all select run_id, 'fails', key from verdicts where not passes
union all select run_id, 'split', key from verdicts where not reviewers_agree
union all select run_id, 'proposed', replace(kind, '_', ' ') from proposals where not is_settled
union all select run_id, 'mode', unnest(modes) from failures
union all select run_id, 'sampled', key from answers semi join calibration_sample using (run_id) where is_counted
union all select run_id, 'reviewer', reviewer from answers where is_counted
union all select run_id, 'misjudged', judged from mistakes
union all select run_id, if(direction = 'only_judge_passes', 'missed', 'flagged'), judged from mistakes
union all select run_id, unnest(['compared', 'differs']), unnest([judged, difference]) from cells
union all select run_id, 'broke', check_name from trajectory_checks where not passed
union all select source_run_id, 'dataset', unnest(splits) from examples
union all select source_run_id, 'audit', replace(kind, '_', ' ') from audit_findings
union all
select coalesce(items.run_id, threads.run_id), unnest(['open', 'queued']), unnest([queue, added_at::date::text])
from queue_backlog as items
left join (select thread_id, arg_max(run_id, start_time) as run_id from review_states group by all) as threads using (thread_id);

create temporary table listable_runs as
with outside_review as (
    select distinct run_id
    from own_facts
    anti join review_states using (run_id)
    -- Only a run in review has these, which are most of the facts.
    where facet not in ('status', 'waits', 'fails', 'split', 'sampled', 'reviewer') and run_id is not null
)

select
    run_id,
    start_time,
    url is not null as has_page,
    if(runs.run_id is null, null, coalesce(agent_version, 'unknown')) as version,
    if(runs.run_id is null, null, coalesce(category, 'unknown')) as category,
    -- In UTC, several times faster than by way of the time zone.
    date_trunc('week', make_timestamp(epoch_us(start_time)))::date::text as week,
    segments
from (select run_id from review_states union all from outside_review)
left join runs using (run_id);

create temporary table segment_facts as
with segments as (
    select run_id, entry.key as field, entry.key || ' ' || coalesce(entry.value, 'unknown') as value
    from (select run_id, unnest(map_entries(segments)) as entry from listable_runs)
),

-- A field such as a user's id would otherwise make a filter of every run.
common_segments as (
    select value
    from segments
    group by field, value
    qualify row_number() over (partition by field order by count(*) desc, value) <= 50
)

select run_id, 'segment' as facet, value from segments semi join common_segments using (value);

-- `chosen` names a table of some listable runs. The caller leaves out the facts of any others.
create temporary macro facts_of(chosen) as table
select *
from (
    from own_facts
    union all select run_id, 'version', version from query_table(chosen)
    union all select run_id, 'category', category from query_table(chosen)
    union all select run_id, 'week', week from query_table(chosen)
    union all from segment_facts
)
where run_id is not null and value is not null
