select key, count(*) as n_runs from verdicts where not passes group by key order by n_runs desc, key
