-- All that a list of runs can be filtered by. Each figure links to the facts that its runs share.
with mistakes as (
    select run_id, judged, direction from judge_disagreements join judge_status using (key, judge_version)
),

own as (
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
    left join (select thread_id, arg_max(run_id, start_time) as run_id from review_states group by all) as threads using (thread_id)
),

listed as (from runs semi join own using (run_id)),

segments as (
    select run_id, entry.key as field, entry.key || ' ' || coalesce(entry.value, 'unknown') as value
    from (select run_id, unnest(map_entries(segments)) as entry from listed)
),

-- A field such as a user's id would otherwise make a filter of every run.
common_segments as (
    select value
    from segments
    group by field, value
    qualify row_number() over (partition by field order by count(*) desc, value) <= 50
)

select *
from (
    from own
    union all select run_id, 'version', coalesce(agent_version, 'unknown') from listed
    union all select run_id, 'category', coalesce(category, 'unknown') from listed
    union all select run_id, 'week', date_trunc('week', start_time)::date::text from listed
    union all select run_id, 'segment', value from segments semi join common_segments using (value)
)
where run_id is not null and value is not null
