from hold_reasons where n_runs > 0 order by n_runs desc, position
