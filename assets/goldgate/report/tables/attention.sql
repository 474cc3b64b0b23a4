/*
kind = "public"
about = "One row per thing that a lead should look at today, most pressing first, with the next step."
key = ["position"]
preview = "select is_urgent, finding, next_step from this order by position"

[columns]
position = ["integer", "1 is the most pressing."]
kind = ["text", "What sort of finding it is."]
is_urgent = ["boolean", "Whether waiting makes it worse."]
finding = ["text", "What is the matter, in a sentence."]
next_step = ["text", "What to do about it."]
run_ids = ["text[]", "Up to three runs that show it."]
*/
with falls as (
    select
        'quality_drop' as kind,
        reading as finding,
        'Read the failing runs; `goldgate quality` has the figures.' as next_step,
        failing_run_ids as run_ids
    from quality_changes
    where verdict = 'worse' and is_headline
),

weak_segments as (
    select 'weak_segment', reading, 'Read its failing runs.', failing_run_ids
    from quality_changes
    where verdict = 'worse' and baseline = 'rest'
    order by difference, key, dimension, slice
    limit 3
),

audit as (
    select
        'audit' as kind,
        format('The audit found {} in the dataset.', counted(count(*), 'unrepaired problem')) as finding,
        'Run `goldgate audit`, with `write: true` in the policy.' as next_step,
        min(source_run_id, 3) as run_ids
    from audit_findings
    where not is_repaired
    having count(*) > 0
),

unsafe as (
    select
        'unsafe_trajectory',
        format('The agent broke {} in {} this week.', check_name, counted(count(*), 'run')),
        'Fix the agent; `trajectory_checks` names the step and tool.',
        arg_max(run_id, start_time, 3)
    from trajectory_checks
    where not passed and start_time >= current_date - 7
    group by check_name
),

drifting as (
    select
        'judge_drift',
        format('Judge {} has drifted on {}: it {}.{}', coalesce(judge, judge_version), key, array_to_string([
            case drift when 'agreement' then 'agrees less with reviewers' when 'leniency' then 'is more lenient' else 'is harsher' end
            for drift in drifts
        ], ' and '), coalesce(
            format(' Since {} it has caught {} of {} failures.', recent_since, recent_caught, nullif(recent_failures, 0)), ''
        )),
        'Trust the corrected pass rate over its own, and try `goldgate judge refresh`.',
        null
    from judge_present
    join judge_agreement using (key, judge_version)
    left join judge_names using (key, judge_version)
    where key || ' ' || judge_version in (select judge from current_drifts(judge_drift))
),

floods as (
    select
        'flood',
        format(
            '{} was flooded on {}: {:,} items where {:,.0f} were expected{}.',
            queue, strftime(day, '%-d %B'), inflow, expected_inflow,
            case flood_cause
                when 'judge_outage' then ', probably from a judge outage'
                when 'error_spike' then ', probably from a spike of errors'
                when 'one_rule' then ', mostly from ' || flood_source
                else ''
            end
        ),
        'If the noise is still queued, `goldgate queue drain` shows what can go.',
        null
    from queue_health
    where is_flood and day >= current_date - 14
    qualify day = max(day) over (partition by queue)
),

for_leads as (
    select
        'adjudication',
        format('A lead is needed on {}, {:,} of them disputed.', counted(count(*), 'run'), count(*) filter (state = 'disputed')),
        if(
            exists (from stg_assignments where role = 'adjudication'),
            'Work through the adjudication queue.',
            'Set finals in LangSmith, or add an adjudication queue with `write: true` to have them queued.'
        ),
        arg_min(run_id, decided_at, 3)
    from review_states
    where hold_reason in ('disputed', 'needs_correction', 'unsafe_trajectory', 'conflicting_reference')
    having count(*) > 0
),

unclear as (
    select
        'unclear_rubric',
        format('Reviewers do not agree on {}: alpha is {:.2f} over {:,} runs.', key, alpha, n_items),
        'Reword the question, or add examples; `recurring_disputes` shows where they split.',
        null
    from reviewer_agreement
    where verdict = 'unclear_rubric'
),

untrusted as (
    select
        'unreliable_judge',
        format('Judge {} does not track the reviewers on {}.', coalesce(judge, judge_version), key),
        'Do not act on its scores; `goldgate judge refresh` tries a better prompt.',
        null
    from judge_agreement
    left join judge_names using (key, judge_version)
    where verdict = 'unreliable'
        and not looks_reversed
        and (key, judge_version) in (select (key, judge_version) from judge_comparisons where day >= current_date - 14)
),

biased as (
    select 'judge_bias', reading, 'Its raw scores mislead there; `judge_disagreements` has the runs.', null
    from judge_slices
    where verdict = 'favoured'
        and dimension in ('output_length', 'producing_model')
        and slice != 'unknown'
        and (key, judge_version) in (select (key, judge_version) from judge_comparisons where day >= current_date - 14)
),

untested as (
    select
        'untested_failure',
        format('{} is in {}, and no example tests it.', mode, counted(n_runs, 'failed run')),
        'Have a lead correct a few of them; `goldgate failures` lists them.',
        (select arg_max(run_id, start_time, 3) from failures where list_contains(modes, mode))
    from failure_modes
    where n_runs >= 3 and n_examples = 0
),

promotable as (
    select
        'judge_candidate',
        format('A candidate judge beat the live {} in its trial.', prompt),
        'Run `goldgate judge promote`.',
        null
    from (select distinct on (prompt) * from judge_history order by tried_at desc)
    where verdict = 'promote' and promoted_at is null
),

outliers as (
    select
        'reviewer_bias',
        format('{} is {} on {}, by {:.2g} against the median reviewer.', reviewer, leaning, key, abs(bias)),
        'Go through a few shared runs together. Their answers still count.',
        null
    from reviewer_bias
    where is_outlier
),

stale as (
    select
        'backlog',
        format('{} has {} open for over a week.', queue, counted(count(*), 'item')),
        'Traces can expire after 14 days; `staffing` shows what would clear it.',
        arg_max(run_id, age_days, 3) filter (run_id is not null)
    from queue_backlog
    where age_days > 7
    group by queue
),

rejected as (
    select
        'rejected_records',
        format('{} could not be loaded, such as: {}.', counted(count(*), 'record'), rtrim(min(reason), '.')),
        '`rejected_records` gives each reason.',
        min(run_id, 3)
    from rejected_records
    having count(*) > 0
),

reversed as (
    select
        'reversed_judge',
        format('Judge {} looks reversed on {}: it fails what reviewers pass.', judge_version, key),
        format('Set `min: {:g}, max: {:g}` under this key''s `judge`.', judge_max, judge_min),
        null
    from judge_agreement
    join rubric using (key)
    where looks_reversed
),

unmeasured as (
    select 'unmeasured_judge', format('No judge is measured on {}. {}', string_agg(key, ', ' order by key), cause), next_step, null
    from unmeasured_judges
    where is_expected
    group by cause, next_step
),

unused as (
    select
        'unused_feedback',
        format('Unused: {} under {}. {}', counted(sum(n_rows)::bigint, 'row'), array_to_string(min(distinct key, 5), ', '), meaning),
        format('To use them, add `{}` to the policy. `feedback_usage` has every key.', arg_min(policy_line, key)),
        null
    from feedback_usage
    where policy_line is not null
    group by meaning
),

single_reviews as (
    select
        'single_reviews',
        format('No run has two reviews of {}, so whether reviewers agree is unknown.', string_agg(key, ', ' order by key)),
        format('A second review of about {} runs would give a first verdict.', max(more_runs_needed)),
        null
    from reviewer_agreement
    where n_items = 0 and n_reviewed > 0
    having count(*) > 0
),

renamed as (
    select
        'renamed',
        format('The {} {} is now called {} in LangSmith.', kind, name, current_name),
        'Nothing needs doing: it is followed by its id.',
        null
    from renames
),

exposed as (
    select
        'exposure',
        format(
            'Personal data that redaction now finds is still in {}.',
            string_agg(format('{} of {}', counted(n, if(place = 'prompt', 'commit', 'version')), name), ', ' order by place, name)
        ),
        '`goldgate purge` lists them, and with --yes erases it from the datasets.',
        null
    from (select place, name, count(*) as n from exposures group by all)
    having count(*) > 0
),

findings as (
    select 0 as rank, * from falls
    union all select 1, * from audit
    union all select 1, * from exposed
    union all select 2, * from unsafe
    union all select 3, * from drifting
    union all select 4, * from floods
    union all select 5, * from for_leads
    union all select 6, * from unclear
    union all select 7, * from untrusted
    union all select 7, * from reversed
    union all select 7, * from unmeasured
    union all select 7, * from unused
    union all select 8, * from weak_segments
    union all select 8, * from untested
    union all select 8, * from biased
    union all select 8, * from promotable
    union all select 9, * from outliers
    union all select 10, * from stale
    union all select 11, * from rejected
    union all select 12, * from single_reviews
    union all select 13, * from renamed
)

select
    row_number() over (order by rank, finding) as position,
    kind,
    rank <= 3 as is_urgent,
    finding,
    next_step,
    coalesce(run_ids, []) as run_ids
from findings
order by position
