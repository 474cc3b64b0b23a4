from failure_modes order by share desc nulls last, n_runs desc, mode
