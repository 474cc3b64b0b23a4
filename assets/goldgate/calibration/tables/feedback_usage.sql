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
with counted as not materialized (select hash(run_id, key, reviewer) as answer, is_inline from answers where is_counted),

by_people as not materialized (
    select
        key,
        coalesce(source_type, 'unknown') as source,
        run_id,
        author,
        case
            when role = 'adjudicator' then
                if(feedback_id in (select feedback_id from finals semi join review_items using (run_id) where stands), 'final', 'settles_nothing')
            when key in (from note_keys) or key in ('corrected_output', 'corrected_trajectory') then case
                when run_id in (select run_id from review_items) then if(key in (from note_keys), 'note', 'proposal')
                else 'run_not_reviewed'
            end
            when key not in (select key from rubric) then if(len(modes_named(value)) > 0, 'failure_mode', 'key_not_in_rubric')
            when is_out_of_scale then 'out_of_scale'
            when score is null and value is null then 'note'
            when hash(run_id, key, author) in (select answer from counted where is_inline) then 'inline_label'
            when hash(run_id, key, author) in (select answer from counted) then 'review'
        end as outcome
    from feedback
    where role in ('reviewer', 'adjudicator')
),

-- Only the answers that are still unexplained are kept apart.
explained as materialized (
    select
        key,
        source,
        outcome,
        if(outcome is null, run_id, null) as run_id,
        if(outcome is null, author, null) as reviewer,
        count(*) as n_rows
    from by_people
    group by all
),

uncounted as (
    select
        key,
        source,
        n_rows,
        case
            when not answers.passes then 'failing_vote'
            when not coalesce(reviews.is_completed, false) then 'item_not_completed'
            when len(missing_keys) > 0 and (run_id, missing_keys[1]) in (select (run_id, key) from rejected_records)
                then 'beside_unreadable'
            when len(missing_keys) > 0 then 'review_incomplete'
            else 'key_not_asked'
        end as outcome,
        -- What the policy's line has to name.
        if(len(missing_keys) > 0, missing_keys[1], queue) as subject
    from (from explained where outcome is null)
    left join answers using (run_id, key, reviewer)
    left join reviews using (run_id, reviewer)
    left join (select run_id, min(queue) as queue from review_items where role != 'adjudication' group by run_id) using (run_id)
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
    select key, source, outcome, sum(n_rows) as n_rows, min(subject) as subject
    from (
        from uncounted
        union all
        select key, source, n_rows, outcome, null from explained where outcome is not null
        union all
        select key, source, 1, outcome, null from by_others
        union all
        select coalesce(key, ''), coalesce(source_type, 'unknown'), 1, 'set_aside', null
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
    ('failure_mode', true, 'Labels that say how a run failed.', null),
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
    ('review_incomplete', false, 'Their reviews leave out a required key.', 'rubric: {<subject>: {since: DAY}}'),
    ('key_not_asked', false, 'The run''s queue does not ask this key.', 'queues: [{name: <subject>, keys: [..., <key>]}]'),
    ('not_set_by_a_lead', false, 'These finals were not set by a lead.', 'leads: [EMAIL]'),
    ('item_not_completed', false, 'The run is in a queue, and its reviewer has not marked it as done.', null),
    ('beside_unreadable', false, 'Another answer in their reviews could not be read. rejected_records says why.', null),
    ('run_not_reviewed', false, 'The run is in no queue, and nobody has answered a rubric key on it.', null),
    ('judge_error', false, 'The judge failed.', null),
    ('settles_nothing', false, 'These finals are blank, replaced, under no rubric key, or on a run that is not in review.', null),
    ('before_rereview', false, 'The run was sent back for review after these were written.', null),
    ('known_answer_check', true, 'Answers in a check of the reviewers.', null),
    ('not_about_a_run', false, 'These are about no run or thread.', null),
    ('unknown_source', false, 'Their source is of an unknown kind.', null),
    ('set_aside', false, 'They could not be read. rejected_records gives each reason.', null)
)

select counts.*, is_used, meaning, replace(replace(line, '<key>', to_json(key)::text), '<subject>', coalesce(to_json(subject)::text, 'NAME')) as policy_line
from counts
join outcomes using (outcome)
order by key, source, outcome
