select finding, next_step, is_urgent, run_ids from attention order by position
