/*
kind = "public"
about = "One row per recent run that is worth a person's time and is not queued for it, the most worthwhile first."
key = ["run_id"]
metrics = "select reason, count(*) from this group by reason"
preview = "select position, run_id, reason, is_high_risk, start_time from this order by position"

[columns]
run_id = ["text", "The run."]
position = ["integer", "1 is the most worthwhile."]
reason = ["text", "The first of its reasons."]
reasons = ["text[]", "unsafe_trajectory, calibration_sample, error, judge_user_disagreement, negative_user_feedback, low_judge_score, spot_check or second_opinion, in that order."]
is_high_risk = ["boolean", "Whether its category is in routing.high_risk_categories."]
start_time = ["timestamptz", "When it started."]
times_asked = ["integer", "How often it has been queued for a second opinion and got none."]
url = ["text", "Its page in LangSmith."]
*/
with bounds as (
    select
        greatest(setting('start_date')::date, current_date - setting('routing.lookback_days')::integer) as since,
        list_max((setting('queues') ->> '$[*].sample_rate')::double[]) as sample_rate
),

recent as (from runs where is_root and source != 'file' and start_time >= (select since from bounds)),

last_turns as (select thread_id, arg_max(run_id, start_time) as run_id from recent group by thread_id),

-- Feedback on a whole thread counts as feedback on its last turn.
subjects as (
    select run_id as subject, run_id from recent
    union all
    select 'thread:' || thread_id, run_id from last_turns
),

judge_votes as (
    select subjects.run_id, bool_and(passes) as judge_passes
    from judge_scores
    join subjects on subject = judge_scores.run_id
    group by all
),

user_keys as (
    select key, coalesce(value::double, 0.5) as approves_at
    from json_each(setting('calibration.user_pass_at'))
    full join (select unnest(setting_list('routing.user_keys')) as key) using (key)
),

user_scores as (
    select subjects.run_id, key, arg_max(score >= approves_at, modified_at) as approves
    from feedback
    join user_keys using (key)
    join subjects on subject = coalesce(feedback.run_id, 'thread:' || thread_id)
    where role = 'user' and created_at >= (select since from bounds)
    group by all
),

user_votes as (select run_id, bool_and(approves) as user_passes from user_scores group by run_id),

queueings as (
    select queue, run_id, thread_id from stg_assignments
    union all
    select queue, run_id, thread_id from raw_queueings where status != 'intended'
),

-- The source knows a thread by its unredacted id.
queued as (
    select run_id from queueings where thread_id is null
    union
    select run_id from stg_runs semi join queueings using (thread_id)
),

-- The draw takes its runs whatever their scores, and whatever other queue has had them.
drawn as (
    select run_id
    from recent
    cross join bounds
    left join live(raw_draws) as days on days.day = start_time::date
    anti join (
        from queueings
        where queue in (select value ->> 'name' from json_each(setting('queues')) where (value ->> 'sample_rate') is not null)
    ) using (run_id)
    where sample_rate > 0 and draw('calibration', run_id) < coalesce(days.probability, sample_rate)
),

-- The first reviewer may be the one who completes the second item. The run then still waits.
unanswered as (
    select run_id, count(*) as times_asked
    from stg_assignments
    semi join (from stg_queues where is_for_second_opinions) using (queue_id)
    semi join (from review_outcomes where state = 'pending' and counted_reviews = 1) using (run_id)
    group by run_id
    having bool_and(status = 'completed') and times_asked < 3
),

-- Asking would withdraw a published example, and tilt the random sample towards failures.
lone_passes as (
    select run_id, doubt, draw('spot_check', run_id) < setting('routing.spot_check_share')::double as is_spot_check
    from review_outcomes
    left join doubted_passes using (run_id)
    anti join calibration_sample using (run_id)
    anti join raw_publications on source_run_id = run_id
    anti join (from queueings semi join (from stg_queues where is_for_second_opinions) using (queue)) using (run_id)
    where state = 'agreed' and is_passing and counted_reviews = 1 and len(queues) > 0 and not is_thread
),

reasoned as (
    select
        run_id,
        start_time,
        url,
        doubt,
        coalesce(times_asked, 0) as times_asked,
        coalesce(list_contains(setting_list('routing.high_risk_categories'), category), false) as is_high_risk,
        queued.run_id is null as is_unseen,
        [
            if(is_unseen and unsafe.run_id is not null, 'unsafe_trajectory', null),
            if(drawn.run_id is not null, 'calibration_sample', null),
            if(is_unseen and status = 'ERROR', 'error', null),
            if(is_unseen and judge_passes != user_passes, 'judge_user_disagreement', null),
            if(is_unseen and not user_passes, 'negative_user_feedback', null),
            if(is_unseen and not judge_passes, 'low_judge_score', null),
            if(is_spot_check, 'spot_check', null),
            if(doubt is not null or unanswered.run_id is not null, 'second_opinion', null)
        ] as possible,
        list_filter(possible, lambda each: each is not null) as reasons,
        reasons[1] as reason
    from recent
    left join judge_votes using (run_id)
    left join user_votes using (run_id)
    left join (select distinct run_id from trajectory_checks where not passed) as unsafe using (run_id)
    left join queued using (run_id)
    left join drawn using (run_id)
    left join lone_passes using (run_id)
    left join unanswered using (run_id)
)

select
    *,
    row_number() over (
        order by
            least(list_position(possible, reason), 3),
            -- Any first part of the sample must be random too.
            if(reason = 'calibration_sample', draw('calibration', run_id), 0),
            not is_high_risk,
            list_position(possible, reason),
            if(reason = 'second_opinion', doubt, 0) desc nulls first,
            draw('routing', run_id)
    ) as position
from reasoned
where reason is not null
order by position
