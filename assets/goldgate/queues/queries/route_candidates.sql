-- Recent runs that deserve a review and have had none, each with the first of $queues that takes it.
with recent as (from runs where is_root and source != 'file' and start_time >= $since),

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
    where role = 'user' and created_at >= $since
    group by all
),

user_votes as (select run_id, bool_and(approves) as user_passes from user_scores group by run_id),

flagged as (
    select
        run_id,
        start_time,
        coalesce(list_contains(setting_list('routing.high_risk_categories'), category), false) as is_high_risk,
        list_filter(
            [
                if(run_id in (select run_id from trajectory_checks where not passed), 'unsafe_trajectory', null),
                if(status = 'ERROR', 'error', null),
                if(judge_passes != user_passes, 'judge_user_disagreement', null),
                if(not user_passes, 'negative_user_feedback', null),
                if(not judge_passes, 'low_judge_score', null)
            ],
            lambda reason: reason is not null
        ) as reasons
    from recent
    left join judge_votes using (run_id)
    left join user_votes using (run_id)
),

-- The unredacted thread id is the one that LangSmith knows.
threads as (select run_id, thread_id from stg_runs where start_time >= $since),

already_queued as (
    select coalesce(thread_id, run_id) as subject from stg_assignments
    union all
    select coalesce(thread_id, run_id) from raw_queueings where status != 'intended'
),

unseen as (
    select flagged.*, threads.thread_id
    from flagged
    join threads using (run_id)
    left join live(raw_draws) as days on days.day = start_time::date
    where len(reasons) > 0
        and run_id not in (from already_queued)
        and coalesce(threads.thread_id not in (from already_queued), true)
        -- The calibration sample takes its runs whatever their scores, and they are queued once.
        -- Only an unsafe one does not wait for room there.
        and if(
            reasons[1] = 'unsafe_trajectory',
            run_id not in (select unnest($sampled_now::text[])),
            not ($sample_rate > 0 and draw('calibration', run_id) < coalesce(days.probability, $sample_rate))
        )
),

queues as (
    select unnest($queues, max_depth := 2), generate_subscripts($queues, 1) as preference
),

offers as (
    select
        unseen.* replace (
            [reason for reason in reasons if list_contains(route, reason)] as reasons,
            if(item_type = 'thread', thread_id, null) as thread_id
        ),
        name as queue
    from unseen
    join queues on list_has_any(reasons, route) and (is_high_risk or not high_risk_only)
    qualify row_number() over (partition by run_id order by preference) = 1
),

ranked as (
    select
        *,
        (
            reasons[1] != 'unsafe_trajectory',
            not is_high_risk,
            list_position($urgency, reasons[1]),
            draw('routing', run_id)
        ) as priority
    from offers
    qualify row_number() over (partition by coalesce(thread_id, run_id) order by priority) = 1
)

select queue, run_id, thread_id, start_time, reasons from ranked order by priority
