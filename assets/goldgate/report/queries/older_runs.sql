-- As many of each underserved fact's newest runs as it may need.
insert into shortlist
select run_id
from underserved_facts
join listable_runs using (run_id)
qualify dense_rank() over (partition by facet, value order by start_time desc, run_id) <= n_needed
except
from shortlist
