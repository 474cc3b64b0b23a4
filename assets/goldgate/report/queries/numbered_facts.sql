-- Runs and facts as numbers, which sort several times faster than their names. Run 1 is the newest.
create temporary table numbered_facts as
select facet, value, row_number() over (order by facet, value)::integer as fact from facts group by facet, value;

create temporary table numbered_runs as
select
    run_id,
    start_time,
    url is not null as has_page,
    row_number() over (order by start_time desc, run_id)::integer as run
from (select distinct run_id from facts)
left join runs using (run_id);

create temporary table run_facts as
select distinct run, fact from facts join numbered_facts using (facet, value) join numbered_runs using (run_id);

drop table facts
