select key, judge_version, human, judge, n_items
from judge_confusion
-- Pass against fail where the key has them, and otherwise label against label.
qualify (matrix = 'verdict') = bool_or(matrix = 'verdict') over (partition by key, judge_version)
order by all
