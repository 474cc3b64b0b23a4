-- The signals of $run_ids, in the form in which `quality_tallies` totals them.
select run_id, signal::text as signal, judged_key, 1 as present, score, coalesce(passes::integer, 0) as passed
from usable_signals
where signal is not null and run_id in (select unnest($run_ids::text[]))
