/*
kind = "internal"
about = "One row per run or thread in review: what people decided about it, before the gate."
key = ["run_id"]

[columns]
run_id = ["text", "The run. For a thread, the turn at which it is frozen."]
is_thread = ["boolean", "Whether a thread was queued."]
is_inline = ["boolean", "Whether no queue asked reviewers for it."]
lacks_queue = ["boolean", "Whether that keeps it out of the dataset."]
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
assertions = ["json", "What a lead says that a right reply must do, unredacted."]
corrected_trajectory = ["json", "A lead's corrected tool calls, unredacted."]
*/
with items as not materialized (select *, role not in ('adjudication', 'inline') as is_for_reviewers from review_items),

-- After a re-review, only the run's new items decide how many reviews it needs.
replaced as (
    select old.item_id
    from (from items where is_for_reviewers and is_superseded) as old
    semi join (from items where is_for_reviewers and not is_superseded) using (run_id)
),

marked as not materialized (select *, is_for_reviewers and item_id not in (from replaced) as is_asking from items),

queued as (
    select
        run_id,
        bool_or(is_thread) as is_thread,
        not bool_or(is_for_reviewers) as is_inline,
        bool_or(role = 'adjudication') as is_with_leads,
        list(queue) as queues,
        min(added_at) as queued_at,
        coalesce(max(reviewers) filter (is_asking), 1) as required_reviews
    from marked
    group by run_id
),

asking as (
    select run_id, queue_id from marked where is_asking
    union all
    select run_id, queue_id from items semi join (from queued where is_inline) using (run_id)
),

counted as (
    select
        run_id,
        is_inline,
        list_sort(list(reviewer)) as reviewers,
        count(*) filter (len(missing_keys) = 0) as n_complete,
        max(reviewed_at) as reviewed_at
    from reviews
    where is_counted
    group by run_id, is_inline
),

decisions as (
    select
        run_id,
        map(list(key), list(given_score)) as scores,
        bool_or(is_readable) as has_final,
        bool_or(not is_readable) as has_unreadable_final,
        arg_max(set_by, (key in ('corrected_output', 'assertions'), set_at, set_by)) filter (is_readable) as approver,
        max(set_at) as final_at,
        any_value(content) filter (key = 'corrected_output') as corrected_output,
        any_value(content) filter (key = 'assertions') as assertions,
        any_value(content) filter (key = 'corrected_trajectory') as corrected_trajectory
    from finals
    where stands
    group by run_id
),

covered as (
    select
        run_id,
        bool_and(coalesce(verdicts.has_final, false)) filter (is_needed(asked, scores, decisions.final_at)) as do_finals_cover
    from decisions
    join asking using (run_id)
    join queue_keys as asked using (queue_id)
    left join (from verdicts where has_final) as verdicts using (run_id, key)
    group by run_id
),

-- Queues can ask different keys, so enough reviews may still leave one unanswered.
open_keys as materialized (
    select run_id, asked
    from asking
    join queue_keys as asked using (queue_id)
    anti join verdicts using (run_id, key)
    where is_required and required_if is null and visible_if is null
),

-- A counted reviewer's incomplete review in another queue shows that the key was being asked by then.
finished as (
    select run_id, max(finished_at) as finished_at
    from queue_reviews
    semi join open_keys using (run_id)
    semi join (from queue_reviews where is_counted) using (run_id, person)
    group by run_id
),

unanswered as (
    select distinct run_id, true as has_unanswered_key
    from open_keys
    left join finished using (run_id)
    where was_asked(asked, finished_at)
),

judged as (
    select run_id, bool_or(is_disputed) as has_dispute, bool_and(passes) as is_passing
    from verdicts
    group by run_id
),

unsettled as (
    select run_id, bool_or(kind = 'judge_score') as overrules_judge from proposals where not is_settled group by run_id
)

select
    queued.* replace (list_sort(list_distinct(queues)) as queues),
    coalesce(len(reviewers), 0) as counted_reviews,
    coalesce(reviewers, []) as reviewers,
    case
        when scores['exclude'] = 1 then 'excluded'
        when is_inline and overrules_judge then 'disputed'
        when (counted_reviews < required_reviews or (has_unanswered_key and not is_inline)) and do_finals_cover is not true
            then 'pending'
        when has_dispute or has_unreadable_final or unsettled.run_id is not null then 'disputed'
        when has_final then 'adjudicated'
        else 'agreed'
    end as state,
    is_inline and (
        overrules_judge
        or n_complete >= setting('reviews.export_inline')::integer
        or (is_with_leads and (counted_reviews = 0 or state = 'disputed'))
        or (do_finals_cover and (is_with_leads or setting('reviews.export_inline') is not null))
    ) is not true as lacks_queue,
    coalesce(is_passing, false) as is_passing,
    approver,
    greatest(reviewed_at, final_at) as decided_at,
    corrected_output,
    assertions,
    corrected_trajectory
from queued
left join counted using (run_id, is_inline)
left join decisions using (run_id)
left join covered using (run_id)
left join unanswered using (run_id)
left join judged using (run_id)
left join unsettled using (run_id)
