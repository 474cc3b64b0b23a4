select
    (select count(*) from runs) as n_runs,
    count(*) as n_queued,
    count(*) filter (state in ('agreed', 'adjudicated')) as n_settled,
    count(*) filter (hold_reason is null) as n_examples
from review_states
