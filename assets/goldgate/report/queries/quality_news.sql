-- Sure changes that still hold, and the newest version whatever its verdict.
select changes.*
from quality_changes as changes
left join quality using (key, dimension, slice)
qualify is_headline
    or (baseline = 'rest' and verdict = 'worse')
    or (dimension = 'version' and position = max(position) over (partition by key, dimension))
order by dimension != 'version', baseline = 'rest', difference
