/*
kind = "view"
about = "One row per example, or removal, that stands in place of what the lake's reviews say. It has no content."
*/
with overruled as (
    select run_id, decided_at from review_outcomes semi join cases using (run_id) where state != 'pending'
    union all
    select run_id, set_at from finals where stands and key = 'exclude' and given_score = 1
    union all
    select id, requested_at from raw_rereviews where keeps_example is not true
)

select
    kept.id as run_id,
    kept.* exclude (id, inputs, reference_outputs, rejected_outputs, trajectory, is_deleted),
    'kept/' || kept.observed_at as source_hash,
    refusals.reason as refusal
from live(raw_kept_examples) as kept
left join live(raw_refusals) as refusals on refusals.id = kept.id and refusals.source_hash = 'kept/' || kept.observed_at
where not exists (from overruled where run_id = kept.id and overruled.decided_at > as_of)
