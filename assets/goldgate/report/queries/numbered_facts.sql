-- The shortlist's runs and facts as numbers, which sort several times faster than their names. Run 1 is the newest.
create or replace temporary table numbered_runs as
select *, row_number() over (order by start_time desc, run_id)::integer as run
from listable_runs
semi join shortlist using (run_id);

create or replace temporary table numbered_facts as
select facet, value, list_sort(list(distinct run)) as runs, row_number() over (order by facet, value)::integer as fact
from facts_of(numbered_runs)
join numbered_runs using (run_id)
group by facet, value;

-- A page has room for only so many runs, so every fact gets its newest run in before any gets its second.
create or replace temporary macro places(wanted) as table
select run, min(place) as place
from (
    select unnest(runs) as run, generate_subscripts(runs, 1) as place
    from numbered_facts
    where list_contains(wanted, facet)
)
group by run
