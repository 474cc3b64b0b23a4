/*
kind = "internal"
about = "One row per run in the calibration sample and rubric key: how it was drawn, and what people say."
key = ["run_id", "key"]

[columns]
run_id = ["text", "The run."]
key = ["text", "The rubric key."]
start_time = ["timestamptz", "When the run started, or else was queued."]
agent_version = ["text", "The version of the app."]
category = ["text", "The run's category."]
segments = ["map(text, text)", "Its segments."]
cluster_id = ["text", "Its thread, or else the run."]
weight = ["double", "The inverse of its inclusion probability, or the median weight if that is unknown."]
human_score = ["double", "The final, or else the reviewers' mean."]
human_labels = ["text[]", "The final, or else the commonest category. Several if they tie."]
human_passes = ["double", "1 if people pass the run, 0 if they fail it, and 0.5 if they tie."]
is_open_dispute = ["boolean", "Whether the key waits for a lead's final."]
is_pending = ["boolean", "Whether the run waits for more reviews."]
*/
with sampled as (
    select
        run_id,
        coalesce(runs.start_time, queued_at) as start_time,
        runs.agent_version,
        runs.category,
        coalesce(runs.segments, map(setting_list('segments'), [null::text for field in setting_list('segments')]))
            as segments,
        coalesce(runs.thread_id, run_id) as cluster_id,
        1 / coalesce(inclusion_probability, median(inclusion_probability) over (), 1) as weight,
        state = 'pending' as is_pending
    from calibration_sample
    join review_outcomes using (run_id)
    left join runs using (run_id)
)

select
    sampled.*,
    key,
    if(has_final, verdicts.score, panel.score) as human_score,
    if(has_final and verdicts.label is not null, [verdicts.label], panel.labels) as human_labels,
    if(has_final, verdicts.passes::integer, panel.passes) as human_passes,
    coalesce(is_disputed, false) as is_open_dispute
from sampled
cross join (select key from rubric)
left join verdicts using (run_id, key)
left join panel_scores as panel using (run_id, key)
