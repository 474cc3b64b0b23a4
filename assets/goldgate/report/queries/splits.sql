select split as label, count(*) as value
from (select unnest(splits) as split from examples)
group by split
order by value desc, label
