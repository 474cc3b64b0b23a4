/*
kind = "public"
about = "One row per rubric key on which no judge could be measured, with the cause."
key = ["key"]
preview = "select key, is_expected, cause, next_step from this order by is_expected, key"

[columns]
key = ["text", "The rubric key."]
is_expected = ["boolean", "Whether a judge has scored it, or the policy names one."]
cause = ["text", "Why, in a sentence."]
next_step = ["text", "What would mend that."]
*/
with scores as (select key, count(*) as n_scores, count(problem) as n_unusable from judge_scores group by key),

compared as (
    select key, count(agreement) as n_compared, count(*) filter (judge_problem is null) as n_scored
    from judge_comparisons
    group by key
),

unmapped as (
    select string_agg(distinct key, ', ' order by key) as keys
    from feedback_usage
    where outcome in ('judge_not_mapped', 'key_not_mapped')
),

roles as (select role from stg_queues union all select role from stg_files),

explained as (
    select
        key,
        n_scores is not null or judge_key != key as is_expected,
        case
            when n_scores is null and unmapped.keys is not null then [
                format('No judge''s score is under {}, but the policy maps none of these keys: {}.', judge_key, unmapped.keys),
                'If one is its judge, give it as `judge.key`.'
            ]
            when n_scores is null then [format('No judge has written a score under {}.', judge_key), 'If one should, check `judge.key`.']
            when n_scores = n_unusable then ['Every score of its judge is an error, or off the scale.', 'Check `judge.min` and `judge.max`.']
            when 'calibration' not in (from roles) then [
                'Nothing in the policy is a random sample, and only that can measure a judge.',
                'Give a queue `role: calibration`, or a file `random_sample: true`, if its runs are picked at random.'
            ]
            when not exists (from calibration_sample) then [
                'No run has reached the calibration queue by chance.' || if(
                    exists (from review_items where role = 'calibration'),
                    ' Its items were added by hand, by a program, or by a rule that picks runs by their scores.',
                    ''
                ),
                'Feed it by `sample_rate`, or by a rule that does not look at feedback or errors.'
            ]
            when coalesce(n_scored, 0) = 0 then ['Its judge has scored none of the sampled runs.', 'Have it score every run that may be sampled.']
            else ['Nobody has answered it on a sampled run that its judge scored.', 'Review the calibration queue.']
        end as words
    from rubric
    cross join unmapped
    left join scores using (key)
    left join compared using (key)
    where coalesce(n_compared, 0) = 0
)

select key, is_expected, words[1] as cause, words[2] as next_step from explained order by key
