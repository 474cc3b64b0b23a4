select
    key,
    coalesce(label, format('{:g}', score)) as verdict,
    case when is_disputed then 'disputed' when passes then 'passes' when not passes then 'fails' end as result,
    case when has_final then final_by when not is_disputed then 'reviewers' end as decided_by
from verdicts
where run_id = $run_id
order by key
