-- The runs with a fact of the $wanted facets, best first. A page has room for only so many, so every
-- fact gets its newest run in before any gets its second.
with places as (
    select run, min(place) as place
    from (
        select run, row_number() over (partition by fact order by run) as place
        from run_facts
        where fact in (select fact from numbered_facts where list_contains($wanted, facet))
    )
    group by run
),

best as (from places join numbered_runs using (run) order by place, run_id limit $most)

select
    run_id,
    start_time::date::text as day,
    has_page,
    list_sort(list(fact)) as facts,
    (select count(*) from places) as n_all
from best
join run_facts using (run)
group by run_id, start_time, has_page, place
order by place, run_id
