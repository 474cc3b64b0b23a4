select * replace (if(category = '(none)', 'unknown', category) as category)
from dataset_coverage
order by gap desc nulls last, category
limit 12
