/*
kind = "public"
about = "One row per feedback key, source and outcome. Every live feedback row, and every one set aside, is in one."
key = ["key", "source", "outcome"]
metrics = "select if(is_used, 'used', 'unused'), sum(n_rows) from this group by all"
preview = "select key, source, outcome, is_used, n_rows from this order by is_used, n_rows desc"

[columns]
key = ["text", "The feedback key."]
source = ["text", "app, api, model, auto_eval or file."]
outcome = ["text", "What the rows are used as, or why they are not."]
is_used = ["boolean", "Whether they are used."]
n_rows = ["bigint", "How many there are."]
meaning = ["text", "The outcome in words."]
policy_line = ["text", "What to merge into the policy to have them used. Null where no setting would."]
*/
with by_people as (
    select
        feedback.key,
        coalesce(source_type, 'unknown') as source,
        case
            when role = 'adjudicator' then
                if(feedback_id in (select feedback_id from finals semi join review_items using (run_id) where stands), 'final', 'settles_nothing')
            when feedback.key in (from note_keys) then 'note'
            when feedback.key in ('corrected_output', 'corrected_trajectory') then 'proposal'
            when feedback.key not in (select key from rubric) then 'key_not_in_rubric'
            when is_out_of_scale then 'out_of_scale'
            when feedback.score is null and feedback.value is null then 'note'
            when answers.is_counted then if(answers.is_inline, 'inline_label', 'review')
            when not answers.passes then 'failing_vote'
            when not coalesce(reviews.is_completed, false) then 'item_not_completed'
            when len(reviews.missing_keys) > 0 then 'review_incomplete'
            else 'key_not_asked'
        end as outcome
    from (from feedback where role in ('reviewer', 'adjudicator')) as feedback
    left join answers on answers.run_id = feedback.run_id and answers.key = feedback.key and answers.reviewer = author
    left join reviews on reviews.run_id = feedback.run_id and reviews.reviewer = author
),

by_others as (
    select
        key,
        coalesce(source_type, 'unknown') as source,
        case
            when role = 'ignored' then ignored_reason
            when role = 'pipeline' then 'mark'
            when role = 'user' then if(key in user_keys(), 'user_opinion', 'key_not_mapped')
            when key not in (select judge_key from rubric) then 'judge_not_mapped'
            when is_error then 'judge_error'
            when feedback_id in (select feedback_id from judge_feedback where problem is not null) then 'judge_unreadable'
            else 'judge_score'
        end as outcome
    from feedback
    where role not in ('reviewer', 'adjudicator')
),

counts as (
    select key, source, outcome, count(*) as n_rows
    from (
        from by_people
        union all
        from by_others
        union all
        select coalesce(key, ''), coalesce(source_type, 'unknown'), 'set_aside'
        from rejected_records
        where source in ('feedback', 'ratings')
    )
    group by all
),

outcomes(outcome, is_used, meaning, line) as (
    values
    ('review', true, 'Answers in reviews that count.', null),
    ('inline_label', true, 'Labels left outside any queue.', null),
    ('failing_vote', true, 'Failing answers in incomplete reviews, which still stand.', null),
    ('note', true, 'Reviewers'' reasons.', null),
    ('proposal', true, 'Corrections for a lead to see.', null),
    ('final', true, 'Leads'' decisions.', null),
    ('judge_score', true, 'The judge''s scores.', null),
    ('user_opinion', true, 'Users'' opinions.', null),
    ('mark', true, 'Goldgate''s own marks.', null),
    ('key_not_in_rubric', false, 'People answer this key, and it is not in the rubric.', 'rubric: {<key>: {scale: SCALE, required: false}}'),
    ('judge_not_mapped', false, 'A judge writes this key, and no rubric key names it.', 'rubric: {KEY: {judge: {key: <key>}}}'),
    (
        'key_not_mapped', false, 'The policy does not say whether users or a judge write this key.',
        'routing: {user_keys: [<key>]} or rubric: {KEY: {judge: {key: <key>}}}'
    ),
    ('judge_unreadable', false, 'The judge''s answers are blank or off its scale.', 'rubric: {KEY: {judge: {key: <key>, min: WORST, max: BEST}}}'),
    ('out_of_scale', false, 'These answers do not fit the key''s scale.', 'rubric: {<key>: {scale: SCALE}}'),
    ('review_incomplete', false, 'Their reviews leave out a required key.', 'rubric: {MISSING_KEY: {since: DAY}}'),
    ('key_not_asked', false, 'The run''s queue does not ask this key.', 'queues: [{name: QUEUE, keys: [..., <key>]}]'),
    ('not_set_by_a_lead', false, 'These finals were not set by a lead.', 'leads: [EMAIL]'),
    ('item_not_completed', false, 'The run is in a queue, and its reviewer has not marked it as done.', null),
    ('judge_error', false, 'The judge failed.', null),
    ('settles_nothing', false, 'These finals are blank, replaced, under no rubric key, or on a run that is not in review.', null),
    ('before_rereview', false, 'The run was sent back for review after these were written.', null),
    ('not_about_a_run', false, 'These are about no run or thread.', null),
    ('unknown_source', false, 'Their source is of an unknown kind.', null),
    ('set_aside', false, 'They could not be read. rejected_records gives each reason.', null)
)

select counts.*, is_used, meaning, replace(line, '<key>', to_json(key)::text) as policy_line
from counts
join outcomes using (outcome)
order by key, source, outcome
