/*
kind = "view"
about = "What needs attention in the data that comes in, and in the dataset that goes out."
*/
with lacking as (
    select
        if(n_runs = 0, 0, 7) as rank,
        if(n_runs = 0, 'no_data', 'no_sample') as kind,
        headline || '. ' || detail as finding,
        case
            when n_runs = 0 then 'Check the project''s name and `start_date` in the policy, and that the app is traced.'
            when 'calibration' in (select role from stg_queues) then 'Review what the calibration queue holds, and check what feeds it.'
            else 'Give a queue `role: calibration` and a `sample_rate`, or a file `random_sample: true` if it is one. Then check the policy.'
        end as next_step,
        'goldgate doctor' as command,
        null::text[] as run_ids
    from overview
    where n_runs = 0 or (exists (from quality) and not exists (from quality where n_reviewed > 0))
),

silent as (
    select
        3,
        'no_new_data',
        format('No run has come in since {}, so these figures may be out of date.', day_name(last_run_at)),
        'Check that the app still traces to this project.',
        'goldgate doctor',
        null
    from overview
    where url is not null and last_run_at < current_date - 4
),

audit as (
    select
        1,
        'audit',
        format('The audit found {} in the dataset.', counted(count(*), 'unrepaired problem')),
        if(setting('write')::boolean, 'Audit again to repair the dataset.', 'Set `write: true` in the policy, and audit again.')
            || if(bool_or(needs_confirmation), ' It asks before a large removal.', ''),
        'goldgate audit',
        min(source_run_id, 3)
    from audit_findings
    where not is_repaired
    having count(*) > 0
),

held_exports as (
    select
        1,
        'held_exports',
        'The exports are out of date, as many examples would go at once.',
        objection,
        'goldgate plan',
        null
    from live(raw_applied_policies)
    where objection is not null
),

exposed as (
    select
        1,
        'exposure',
        format(
            'Personal data that redaction now finds is still in {}.',
            string_agg(format('{} of {}', counted(n, if(place = 'prompt', 'commit', 'version')), name), ', ' order by place, name)
        ),
        'List them. With `--yes`, it is erased from the datasets.',
        'goldgate purge',
        null
    from (select place, name, count(*) as n from exposures group by all)
    having count(*) > 0
),

unused as (
    select
        if(sum(n_rows) < 10, 11, 7),
        'unused_feedback',
        format('Unused: {} under {}. {}', counted(sum(n_rows)::bigint, 'row'), listed(list(distinct key order by key)), meaning),
        format('If they should count, merge `{}` into the policy. The command lists such a line for each key.', arg_min(policy_line, key)),
        'goldgate sql "select key, source, n_rows, policy_line from feedback_usage where not is_used"',
        null
    from feedback_usage
    where policy_line is not null
    group by meaning
),

rejected as (
    select
        11,
        'rejected_records',
        format('{} could not be loaded, such as: {}.', counted(count(*), 'record'), rtrim(min(reason), '.')),
        'See the reason for each.',
        'goldgate sql "select source, record_id, run_id, reason from rejected_records"',
        min(run_id, 3)
    from rejected_records
    having count(*) > 0
),

renamed as (
    select
        13,
        'renamed',
        format('The {} {} is now called {} in LangSmith.', kind, name, current_name),
        'It is followed by its id. You may give the policy the new name, and check that.',
        'goldgate doctor',
        null
    from renames
)

from lacking
union all from silent
union all from audit
union all from held_exports
union all from exposed
union all from unused
union all from rejected
union all from renamed
