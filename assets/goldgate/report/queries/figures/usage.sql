from feedback_usage order by is_used, n_rows desc, key, source, outcome limit 200
