/*
kind = "internal"
about = "One row per queued run or thread: what people decided about it, before the gate."
key = ["run_id"]

[columns]
run_id = ["text", "The run. For a thread, the turn at which it is frozen."]
is_thread = ["boolean", "Whether a thread was queued."]
queues = ["text[]", "The queues that it has been in."]
queued_at = ["timestamptz", "When it was first queued."]
required_reviews = ["integer", "The highest reviewer count among its queues."]
counted_reviews = ["integer", "Reviews that count."]
reviewers = ["text[]", "Whose reviews count."]
state = ["text", "excluded, pending, disputed, adjudicated or agreed."]
is_passing = ["boolean", "Whether some verdict passes and none fails."]
approver = ["text", "The lead who corrected the output, or else set the latest final."]
decided_at = ["timestamptz", "When the last counted review or lead's final came in."]
corrected_output = ["json", "A lead's corrected output, unredacted."]
corrected_trajectory = ["json", "A lead's corrected tool calls, unredacted."]
*/
-- After a re-review, only the run's new items decide how many reviews it needs.
with items as (
    select
        *,
        role != 'adjudication'
            and is_superseded = bool_and(is_superseded) filter (role != 'adjudication') over (partition by run_id)
            as is_asking
    from review_items
),

queued as (
    select
        run_id,
        bool_or(is_thread) as is_thread,
        list_sort(list(distinct queue)) as queues,
        min(added_at) as queued_at,
        coalesce(max(reviewers) filter (is_asking), 1) as required_reviews,
        coalesce(list(distinct queue_id) filter (is_asking), list(distinct queue_id)) as asking_queues
    from items
    group by run_id
),

counted as (
    select run_id, list_sort(list(reviewer)) as reviewers, max(reviewed_at) as reviewed_at
    from reviews
    where is_counted
    group by run_id
),

decisions as (
    select
        run_id,
        map(list(key), list(given_score)) as scores,
        bool_or(is_readable) as has_final,
        bool_or(not is_readable) as has_unreadable_final,
        arg_max(set_by, (key = 'corrected_output', set_at, set_by)) filter (is_readable) as approver,
        max(set_at) as final_at,
        any_value(content) filter (key = 'corrected_output') as corrected_output,
        any_value(content) filter (key = 'corrected_trajectory') as corrected_trajectory
    from finals
    where stands
    group by run_id
),

required_keys as (
    select
        run_id,
        bool_and(coalesce(verdicts.has_final, false)) filter (is_needed(asked, decisions.scores))
            as do_finals_cover,
        -- Queues can ask different keys, so enough reviews may still leave one unanswered.
        bool_or(verdicts.key is null)
            filter (asked.is_required and asked.required_if is null and asked.visible_if is null)
            as has_unanswered_key
    from (select run_id, unnest(asking_queues) as queue_id from queued)
    join queue_keys as asked using (queue_id)
    left join decisions using (run_id)
    left join verdicts using (run_id, key)
    group by run_id
),

judged as (
    select run_id, bool_or(is_disputed) as has_dispute, bool_and(passes) as is_passing
    from verdicts
    group by run_id
)

select
    queued.*,
    coalesce(len(reviewers), 0) as counted_reviews,
    coalesce(reviewers, []) as reviewers,
    case
        when scores['exclude'] = 1 then 'excluded'
        when (counted_reviews < required_reviews or has_unanswered_key) and do_finals_cover is not true
            then 'pending'
        when has_dispute or has_unreadable_final or run_id in (select run_id from proposals where not is_settled)
            then 'disputed'
        when has_final then 'adjudicated'
        else 'agreed'
    end as state,
    coalesce(is_passing, false) as is_passing,
    approver,
    greatest(reviewed_at, final_at) as decided_at,
    corrected_output,
    corrected_trajectory
from queued
left join counted using (run_id)
left join decisions using (run_id)
left join required_keys using (run_id)
left join judged using (run_id)
