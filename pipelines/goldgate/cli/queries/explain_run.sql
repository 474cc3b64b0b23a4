select
    states.* exclude (start_time, category),
    runs.start_time,
    runs.category,
    content.inputs,
    content.outputs,
    content.reference_outputs,
    examples.splits,
    hold_reasons.meaning,
    hold_reasons.next_step
from (select $run_id as run_id)
left join runs using (run_id)
left join review_states as states using (run_id)
left join reviewed_content as content using (run_id)
left join examples on examples.source_run_id = states.run_id
left join hold_reasons using (hold_reason)
