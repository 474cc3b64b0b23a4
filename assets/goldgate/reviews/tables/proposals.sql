/*
kind = "public"
about = "One row per correction that someone proposed for a queued run. Unsettled, it is a dispute."
key = ["feedback_id"]

[columns]
feedback_id = ["text", "The feedback that proposes it."]
run_id = ["text", "The run."]
proposed_by = ["text", "Who proposed it."]
proposed_at = ["timestamptz", "When they last edited it."]
kind = ["text", "corrected_output, corrected_trajectory or exclude."]
is_settled = ["boolean", "Whether a lead has made that change, or has since kept the original."]
*/
with markers as (
    -- Whole words only, where the marker begins or ends with a letter or digit.
    select string_agg(
        if(regexp_matches(marker, '^\w'), '\b', '')
            || regexp_replace(regexp_escape(marker), '(\\ )+', '[\\s\\pZ]+', 'g')
            || if(regexp_matches(marker, '\w$'), '\b', ''),
        '|'
    ) as pattern
    from unnest(setting_list('reviews.correction_markers')) as markers(marker)
),

proposed as (
    select
        feedback_id,
        run_id,
        person as proposed_by,
        recency.modified_at as proposed_at,
        if(key = 'corrected_trajectory', key, 'corrected_output') as kind
    from review_feedback, markers
    where is_current
        and not is_final
        and (
            correction is not null
            or (key in ('corrected_output', 'corrected_trajectory') and coalesce(value::text, comment) is not null)
            or regexp_matches(comment, pattern, 'i')
        )
    union all
    -- A correction or an exclusion from someone who is not a lead settles nothing, and counts as a proposal.
    select feedback_id, run_id, set_by, set_at, key
    from finals
    where not is_by_lead and (content is not null or (key = 'exclude' and given_score = 1))
),

kept as (
    select run_id, coalesce(min(final_at) filter (n_answers > 0), max(final_at)) as kept_at
    from verdicts
    group by run_id
    having bool_and(has_final or n_answers = 0)
)

select proposed.*, made.feedback_id is not null or coalesce(kept_at > proposed_at, false) as is_settled
from proposed
semi join review_items using (run_id)
left join finals as made
    on made.run_id = proposed.run_id and made.key = proposed.kind and made.stands and made.is_readable
left join kept on kept.run_id = proposed.run_id
