-- The $most best runs with a fact of the $wanted facets, best first.
with best as (from places($wanted) join numbered_runs using (run) order by place, run_id limit $most),

run_facts as (
    select run, list_sort(list(fact)) as facts
    from (select fact, unnest(runs) as run from numbered_facts)
    semi join best using (run)
    group by run
)

select run_id, start_time::date::text as day, has_page, facts
from best
join run_facts using (run)
order by place, run_id
