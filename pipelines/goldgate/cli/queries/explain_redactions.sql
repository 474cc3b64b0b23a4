select path, kind, found_by, times from redactions where run_id = $run_id order by all
