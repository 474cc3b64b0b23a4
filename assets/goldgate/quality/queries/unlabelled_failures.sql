-- Failures whose notes the model has not read. The random sample goes first, as the shares rest on it.
select run_id, notes, source_hash
from failed_runs as failed
anti join live(raw_failure_labels) as read on read.id = failed.run_id and read.source_hash = failed.source_hash
where given_modes is null and len(notes) > 0
order by run_id not in (select run_id from calibration_sample), draw('failures', run_id)
limit $most
