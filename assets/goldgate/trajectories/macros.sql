create macro has_invariants() as json_array_length(setting('trajectories.invariants')) > 0;

-- Each wanted run's last 50 earlier turns. The limit keeps the cost linear, even for an app that
-- gives all its runs one thread id.
create macro turns_before(numbered, wanted) as table
with steps_back as (
    select run_id, thread_id, number - unnest(range(1, 51)) as number
    from query_table(numbered)
    semi join query_table(wanted) using (run_id)
)
select steps_back.run_id, turns.run_id as turn_id, turns.start_time
from steps_back
join query_table(numbered) as turns using (thread_id, number);
