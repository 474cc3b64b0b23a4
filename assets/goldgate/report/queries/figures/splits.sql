select split, count(*) as n_examples from (select unnest(splits) as split from examples) group by split order by n_examples desc, split limit 20
