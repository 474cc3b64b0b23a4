/*
kind = "view"
about = "One row per key, with its coded answers as lists."
*/
select
    key,
    list(position) as positions,
    list(item) as items,
    list(reviewer) as reviewers,
    list(value) as "values",
    list(coalesce(passes, 0)) as passes
from coded_answers
group by key
order by key
