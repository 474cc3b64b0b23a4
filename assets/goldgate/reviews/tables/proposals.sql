/*
kind = "public"
about = "One row per correction that someone proposed for a run in review. Unsettled, it is a dispute."
key = ["feedback_id"]
preview = "select proposed_at, run_id, kind, is_settled from this order by is_settled, proposed_at desc"

[columns]
feedback_id = ["text", "The feedback that proposes it."]
run_id = ["text", "The run."]
proposed_by = ["text", "Who proposed it. Null for a correction of the judge's score, which names nobody."]
proposed_at = ["timestamptz", "When they last edited it."]
kind = ["text", "corrected_output, corrected_trajectory, assertions, exclude or judge_score."]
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

written as (
    select
        feedback_id,
        run_id,
        person,
        modified_at as proposed_at,
        if(key = 'corrected_trajectory', key, 'corrected_output') as kind
    from review_feedback, markers
    where is_current
        and not is_final
        and (
            correction is not null
            or (key in ('corrected_output', 'corrected_trajectory') and coalesce(value::text, comment) is not null)
            or regexp_matches(without_praise(comment), pattern, 'i')
        )
),

on_written as materialized (from votes semi join written using (run_id)),

-- A failing review already sends the run to a lead, unless a majority outvotes it.
failing_reviews as (
    select run_id, reviewer as person
    from on_written as votes
    join verdicts using (run_id, key)
    where not votes.passes and (has_final or verdicts.passes is not true)
),

proposed as (
    select feedback_id, run_id, person as proposed_by, proposed_at, kind
    from written
    where kind = 'corrected_trajectory' or (run_id, person) not in (select (run_id, person) from failing_reviews)
    union all
    -- A correction or an exclusion from someone who is not a lead settles nothing, and counts as a proposal.
    select feedback_id, run_id, set_by, set_at, key
    from finals
    where not is_by_lead and (content is not null or (key = 'exclude' and given_score = 1))
),

-- A lead's assertions stand in for a corrected output, and the other way round.
rewritten as (select run_id from finals where key in ('corrected_output', 'assertions') and stands and is_readable),

kept as (
    select run_id, coalesce(min(final_at) filter (n_answers > 0), max(final_at)) as kept_at
    from verdicts
    semi join proposed using (run_id)
    group by run_id
    having bool_and(has_final or n_answers = 0)
),

overruled as (
    select
        corrections.feedback_id,
        corrections.run_id,
        max(corrected_at) as proposed_at,
        'judge_score' as kind,
        bool_and(coalesce(verdicts.final_at > corrected_at, false))
            or corrections.run_id in (from rewritten) as is_settled
    from stg_score_corrections as corrections
    join rubric on rubric.judge_key = corrections.key
    left join verdicts on verdicts.run_id = corrections.run_id and verdicts.key = rubric.key
    left join live(raw_inherited_examples) as inherited on inherited.id = corrections.run_id
    left join latest(raw_rereviews) as rereview on rereview.id = corrections.run_id
    where not answer_passes(
            on_rubric_scale(corrections.score, rubric),
            labels_in_scale(given_labels(corrections.score, corrections.value, rubric), rubric),
            rubric
        )
        and coalesce(corrected_at > greatest(inherited.observed_at, rereview.requested_at), true)
        -- Where a queue's reviewers fail the run too, nobody disagrees.
        and (verdicts.passes is not false or corrections.run_id in (select run_id from review_items where role = 'inline'))
    group by corrections.feedback_id, corrections.run_id
),

everything as (
    select
        proposed.*,
        made.feedback_id is not null
            or (kind in ('corrected_output', 'assertions') and proposed.run_id in (from rewritten))
            or coalesce(kept_at > proposed_at, false) as is_settled
    from proposed
    left join finals as made
        on made.run_id = proposed.run_id and made.key = proposed.kind and made.stands and made.is_readable
    left join kept on kept.run_id = proposed.run_id
    union all by name
    from overruled
)

from everything semi join review_items using (run_id)
