select
    dataset,
    kind,
    count(*) filter (not is_repaired) as n_open,
    count(*) filter (is_repaired) as n_repaired,
    coalesce(min(source_run_id, 3), []) as run_ids
from audit_findings
group by all
order by n_open desc, dataset, kind
