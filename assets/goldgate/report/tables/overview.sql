/*
kind = "public"
about = "One row, for the project: which way quality is going, and how much there is to go on."
key = ["project"]
preview = "select direction, headline, n_runs, n_in_review, n_examples, audited_at from this"

[columns]
project = ["text", "Its name in the policy."]
direction = ["text", "worse or better if any key surely is, steady if none is, or unknown."]
headline = ["text", "That in a few words."]
detail = ["text", "What it rests on, or why it is unknown."]
n_runs = ["bigint", "Rows of runs."]
n_in_review = ["integer", "Rows of review_states."]
n_examples = ["integer", "Those that the gate lets through."]
n_adopted = ["integer", "The dataset's further examples that come from an adopted dataset."]
n_recovered = ["integer", "Its further examples that a recovery took back. The three add up to the rows of examples."]
last_run_at = ["timestamptz", "When the newest run started."]
audited_at = ["timestamptz", "When the last audit ended. Null if none is on record."]
url = ["text", "Its page in LangSmith. Null if it is read only from files."]
*/
with totals as (
    select
        (select count(*) from runs) as n_runs,
        (select max(start_time) from runs) as last_run_at,
        count(*) as n_in_review,
        count(*) filter (hold_reason is null) as n_examples,
        (select max(n_reviewed) from quality where dimension = 'all') as n_sampled,
        'calibration' in (select role from stg_queues union all select role from stg_files) as has_sample
    from review_states
),

dataset as (select count(*) as n_all, count(*) filter (state in ('curated', 'synthetic')) as n_adopted from examples),

changes as (
    select
        list(key order by difference, key) filter (is_headline and verdict = 'worse') as worse,
        list(key order by -difference, key) filter (is_headline and verdict = 'better') as better,
        arg_min(reading, (verdict != 'worse', -abs(difference), key)) filter (is_headline) as largest,
        arg_min(reading, (dimension != 'version', difference, key))
            filter (is_current and least(n_reviewed, n_baseline_reviewed) >= 10) as likeliest,
        -- As in a file without dates, whose versions all start together.
        bool_or(dimension = 'version' and not is_current)
            and (select count(distinct first_seen) from app_versions) = 1 as has_unordered_versions
    from quality_changes
)

select
    setting('project') as project,
    totals.*,
    n_adopted,
    n_all - n_examples - n_adopted as n_recovered,
    case
        when worse is not null then 'worse'
        when better is not null then 'better'
        when likeliest is not null then 'steady'
        else 'unknown'
    end as direction,
    case
        when direction = 'worse' then 'Quality is down on ' || listed(worse) || coalesce(', and up on ' || listed(better), '')
        when direction = 'better' then 'Quality is up on ' || listed(better)
        when direction = 'steady' then 'No clear change in quality'
        when n_runs = 0 then 'No data yet'
        when has_unordered_versions then 'It is not known which version is the latest'
        when n_sampled > 0 then 'Too early to tell which way quality is going'
        else 'Quality is not measured yet'
    end as headline,
    case
        when direction != 'unknown' then coalesce(largest, likeliest)
        when n_runs = 0 then format('No run of {} has been found since start_date, {}.', setting('project'), setting('start_date'))
        when has_unordered_versions then 'Neither dates nor names put the versions in order. `goldgate quality` compares them all the same.'
        when n_sampled > 0 then 'There is a pass rate, but no two weeks or versions with ten sampled reviews each to compare.'
        when not has_sample then 'Nothing in the policy is a random sample, and only that can tell how often the app fails.'
        when not exists (from quality) then 'No key of the rubric can fail, so there is no pass rate.'
        else 'No run that was drawn at random has been reviewed.'
    end as detail,
    (select max(observed_at) from raw_audits) as audited_at,
    (select arg_max(url, observed_at) from raw_projects) as url
from totals, dataset, changes
