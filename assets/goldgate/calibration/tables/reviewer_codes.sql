/*
kind = "view"
about = "One row per reviewer, numbered from zero in the order of their emails."
*/
select reviewer, row_number() over (order by reviewer) - 1 as code
from (select distinct reviewer from answers where is_counted)
