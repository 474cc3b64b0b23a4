-- The signals of $run_ids, in the form in which `quality_tallies` totals them.
select run_id, signal::text as signal, judged_key, present, score, passed
from reviewed_signals
where run_id in (select unnest($run_ids::text[]))
