select key, source, is_used, n_rows, meaning, policy_line from feedback_usage order by is_used, key, source, outcome
