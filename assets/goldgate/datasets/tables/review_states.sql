/*
kind = "public"
about = "One row per run or thread that is queued, or was reviewed inline: how its review stands, and why the gate holds it back."
loop = "Its last build tells ingest which unsettled runs to read again."
key = ["run_id"]
metrics = "select coalesce(hold_reason, 'exportable'), count(*) from this group by all"
preview = """
select run_id, state, hold_reason, counted_reviews, required_reviews, decided_at
from this order by coalesce(decided_at, queued_at) desc
"""

[columns]
run_id = ["text", "The run. For a thread, its last turn before the first review."]
thread_id = ["text", "Its thread, if it has one."]
is_thread = ["boolean", "Whether the whole thread was reviewed."]
is_inline = ["boolean", "Whether no queue asked reviewers for it."]
state = ["text", "excluded, pending, disputed, adjudicated or agreed."]
hold_reason = ["text", "Why it is not in the dataset. Null if it is exportable."]
queues = ["text[]", "The queues that it has been in."]
category = ["text", "The run's category."]
required_reviews = ["integer", "The highest reviewer count among its queues."]
counted_reviews = ["integer", "Reviews that count."]
reviewers = ["text[]", "Whose reviews count."]
approver = ["text", "The lead who corrected the output, or else set the latest final."]
is_corrected = ["boolean", "Whether a lead corrected the output, or wrote assertions in its place."]
fault = ["text", "What is wrong with its content, or why LangSmith refused it."]
unsafe_reason = ["text", "The invariant that its path breaks, or what is wrong with a corrected path."]
duplicate_of = ["text", "The run that stands for this one's input."]
start_time = ["timestamptz", "When the run started."]
queued_at = ["timestamptz", "When it was first queued."]
decided_at = ["timestamptz", "When the last counted review or lead's final came in."]

[checks.only_approved_runs_pass]
about = "A run that passes the gate is agreed with enough reviews, or a lead has decided it."
advice = "This is a fault in Goldgate, and nothing is published meanwhile. Please report it."
failing = """
select run_id from this
where hold_reason is null
    and not (state = 'agreed' and counted_reviews >= required_reviews)
    and not (state = 'adjudicated' and run_id in (select run_id from finals where is_by_lead))
"""
*/
-- A review, a final or a part of the trace that could not be read may be the one that matters.
with unread_by_run as (
    select run_id, reason, may_be_tool_call, record_id from stg_rejections
    union all
    select thread_turns.run_id, reason, may_be_tool_call, record_id from stg_rejections join thread_turns using (thread_id)
    union all
    select earlier_turns.run_id, reason, false, record_id
    from stg_rejections
    join earlier_turns on turn_id = stg_rejections.run_id
),

-- An example from format 1 was approved without its earlier turns and its other steps.
set_aside as (
    select run_id, 'A record was set aside: ' || rtrim(min(reason), '.') || '.' as reason
    from unread_by_run
    where run_id not in (select id from raw_inherited_examples) or (may_be_tool_call and record_id != run_id)
    group by run_id
),

on_unreliable_key as (
    select run_id from unreliable_verdicts where not has_final
),

gated as (
    select
        outcomes.*,
        runs.thread_id,
        runs.category,
        runs.start_time,
        cases.input_hash,
        cases.example_hash,
        cases.reference_hash,
        coalesce(outcomes.corrected_output, outcomes.assertions) is not null as is_corrected,
        inherited.id is not null as is_inherited,
        paths.unsafe_reason,
        coalesce(cases.fault, paths.fault) as unreadable,
        coalesce(
            set_aside.reason,
            if(cases.lacks_history and not is_inherited, 'An earlier turn had expired before it was read.', null),
            if(cases.is_retry and not is_inherited, 'It only retries a run that failed, so cannot be run again.', null),
            if(runs.status = 'ERROR' and not cases.has_reference, 'It raised an error, and has no output.', null)
        ) as incomplete,
        coalesce(
            if(cases.n_bytes + paths.n_bytes > 20e6, 'Its example would be over 20 MB.', null),
            refusals.reason,
            kept.refusal
        ) as refused,
        coalesce(unreadable, incomplete, refused) as fault,
        case
            when kept.is_removed then 'withdrawn'
            -- Without its content, a run that looks pending waits for nobody: its reviews have expired.
            when not kept.is_removed and (state != 'pending' or cases.run_id is null)
                then if(kept.refusal is null, 'kept_as_published', 'not_uploadable')
            when lacks_queue and state != 'excluded' then 'inline'
            when state not in ('agreed', 'adjudicated') then state
            when unreadable is not null then 'unreadable'
            when runs.end_time is null or cases.has_reference is not true or incomplete is not null
                then 'run_incomplete'
            when runs.is_root is false
                and list_contains(setting_list('reviews.allowed_child_runs'), runs.name) is not true
                then 'not_root'
            when not is_corrected and not is_passing then 'needs_correction'
            when paths.unsafe_reason is not null then 'unsafe_trajectory'
            when run_id in (from on_unreliable_key) then 'unreliable_rubric'
            when len(cases.pii_kinds) > 0 or len(paths.pii_kinds) > 0 then 'pii'
            when cases.is_reference_meaningless and not is_inherited then 'meaningless_reference'
            when refused is not null then 'not_uploadable'
        end as own_hold_reason
    from review_outcomes as outcomes
    left join runs using (run_id)
    left join cases using (run_id)
    left join reviewed_paths as paths using (run_id)
    left join set_aside using (run_id)
    left join (select run_id, is_removed, refusal from kept_examples) as kept using (run_id)
    left join live(raw_inherited_examples) as inherited on inherited.id = run_id
    left join live(raw_refusals) as refusals on refusals.id = run_id and refusals.source_hash = cases.source_hash
),

-- While a run is being reviewed again, duplicates of it that were approved earlier stay held. Otherwise one of them
-- would replace it in the dataset at once.
sent_back as (
    select input_hash, arg_max(run_id, requested_at) as sent_back_run_id, max(requested_at) as requested_at
    from cases
    join raw_rereviews on id = run_id
    group by input_hash
),

dated as (
    select *, coalesce(decided_at <= requested_at, false) as is_outdated
    from gated
    left join sent_back using (input_hash)
),

inputs as (
    select
        input_hash,
        min(reference_hash) filter (is_corrected) < max(reference_hash) filter (is_corrected) as has_conflict,
        -- A lead's correction outranks a model's answer. The earliest run keeps the choice stable.
        arg_min(run_id, (not is_corrected, not is_inherited, start_time, run_id)) as standing_run_id,
        -- Format 1 told inputs apart by their ids and times, and no example is lost for that.
        not bool_or(is_corrected and not is_inherited) as keeps_inherited
    from dated
    where own_hold_reason is null and not is_outdated
    group by input_hash
),

kept_inputs as (
    select example_hash, min(run_id) as kept_run_id, bool_or(is_corrected) as is_kept_corrected
    from kept_examples
    where not is_removed and refusal is null
    group by example_hash
)

select
    *,
    case
        when own_hold_reason is not null then own_hold_reason
        when is_inherited and keeps_inherited and not is_outdated then null
        when is_kept_corrected or (kept_run_id is not null and not is_corrected) then 'duplicate_input'
        when has_conflict then 'conflicting_reference'
        when is_outdated or run_id != standing_run_id then 'duplicate_input'
    end as hold_reason,
    if(hold_reason = 'duplicate_input', coalesce(kept_run_id, standing_run_id, sent_back_run_id), null) as duplicate_of
from dated
left join inputs using (input_hash)
left join kept_inputs using (example_hash)
