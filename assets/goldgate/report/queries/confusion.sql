select
    key,
    judge_version,
    judge as x,
    human as y,
    share / max(share) over (partition by key, judge_version) as share,
    format('{:,.0f}', n_items) as text
from judge_confusion
-- Pass against fail where the key has them, and otherwise label against label.
qualify (matrix = 'verdict') = bool_or(matrix = 'verdict') over (partition by key, judge_version)
order by all
