-- The runs with a fact of the $wanted facets, best first. A page has room for only so many, so every
-- fact gets its newest run in before any gets its second.
with dated as (
    select facts.*, start_time, url is not null as has_page from facts left join runs using (run_id)
),

places as (
    select run_id, min(place) as place
    from (
        select run_id, row_number() over (partition by facet, value order by start_time desc, run_id) as place
        from dated
        where list_contains($wanted, facet)
    )
    group by run_id
),

best as (from places order by place, run_id limit $most)

select
    run_id,
    any_value(start_time)::date::text as day,
    any_value(has_page) as has_page,
    list(fact order by fact) as facts,
    (select count(*) from places) as n_all
from best
join dated using (run_id)
join numbered_facts using (facet, value)
group by run_id, place
order by place, run_id
