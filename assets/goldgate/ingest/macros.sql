-- Each wanted run's last 50 earlier turns. The limit keeps the cost linear, even for an app that
-- gives all its runs one thread id.
create macro turns_before(all_runs, wanted) as table
with turns as (
    select distinct id as run_id, thread_id, start_time
    from query_table(all_runs)
    where is_root and thread_id is not null
),

numbered as (
    select *, row_number() over (partition by thread_id order by start_time, run_id) as number
    from turns
    where thread_id in (select thread_id from turns semi join query_table(wanted) using (run_id))
),

steps_back as (
    select run_id, thread_id, number - unnest(range(1, least(number, 51))) as number
    from numbered
    semi join query_table(wanted) using (run_id)
)

select steps_back.run_id, numbered.run_id as turn_id, numbered.start_time
from steps_back
join numbered using (thread_id, number);
