select
    dataset,
    replace(kind, '_', ' ') as kind,
    count(*) filter (not is_repaired) as n_open,
    count(*) filter (is_repaired) as n_repaired,
    count(source_run_id) as n_runs
from audit_findings
group by all
order by n_open desc, dataset, kind
