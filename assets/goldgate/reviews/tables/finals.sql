/*
kind = "internal"
about = "One row per live final, with who set it."
key = ["feedback_id"]

[columns]
feedback_id = ["text", "The feedback."]
run_id = ["text", "The reviewed run."]
key = ["text", "The key that it settles."]
set_by = ["text", "Its author, or else whoever the item says set it."]
set_at = ["timestamptz", "When it took its present form."]
is_by_lead = ["boolean", "Whether a lead set it, now or when it was first counted."]
stands = ["boolean", "Whether it is the latest of the leads' finals for its run and key."]
is_readable = ["boolean", "Whether it fits its key's scale."]
given_score = ["double", "Its score as written."]
score = ["double", "Its score, if that fits the scale."]
label = ["text", "Its category, if that fits the scale."]
passes = ["boolean", "Whether that answer passes."]
content = ["json", "The corrected output or trajectory, or the assertions, unredacted."]
signature = ["text", "A hash of its id, author and content."]
*/
with recorded as (select run_id, stg_finals.* from stg_finals join review_items using (item_id)),

written as (
    select
        *,
        -- People put a dash in a field that they mean to leave empty.
        case when key in ('corrected_output', 'corrected_trajectory', 'assertions') then [
            field
            for field in [correction, value, to_json(comment)]
            if not regexp_full_match(field ->> '$', '[\s\pZ\p{Pd}*•]*')
        ][1] end as content
    from review_feedback
    where is_final and is_current
),

-- Anyone with an API key can write a final with no author. So the source's record of who set one
-- is used only for a row that says what that record says.
confirmed as (
    select written.feedback_id, arg_max_null(set_by, coalesce(set_at, '-infinity')) as recorded_author
    from written
    join recorded using (run_id, key)
    where written.person is null
        and written.correction is null
        and (written.content is null or written.value is not null)
        and coalesce(
            written.given_score = recorded.score,
            (written.value ->> '$') = recorded.value,
            list_has_all(
                folded(string_split(array_to_string(recorded.labels, ' + '), ' + ')),
                folded(string_split(written.label, ' + '))
            ),
            false
        )
    group by all
),

attributed as (
    select
        written.*,
        coalesce(written.person, recorded_author) as set_by,
        md5(to_json([feedback_id, modified_at::text, given_score::text, value::text, content::text]))
            as signature
    from written
    left join confirmed using (feedback_id)
),

judged as (
    select
        *,
        coalesce(list_contains(setting_list('leads'), set_by), false)
            or signature in (select id from raw_lead_finals) as is_by_lead,
        case
            when key in ('corrected_output', 'corrected_trajectory', 'assertions') then content is not null
            when key = 'exclude' or key in (select key from rubric) then is_answer
            else false
        end as says_something
    from attributed
)

select
    *,
    modified_at as set_at,
    is_by_lead and says_something and row_number() over (
        partition by run_id, key, is_by_lead, says_something order by recency(judged) desc
    ) = 1 as stands,
    coalesce(score is not null or label is not null or content is not null or (key = 'exclude' and given_score in (0, 1)), false)
        as is_readable
from judged
