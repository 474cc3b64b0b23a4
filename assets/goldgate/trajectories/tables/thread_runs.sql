/*
kind = "view"
about = "One row per root run that is a turn of a thread."
*/
select *, row_number() over (partition by thread_id order by start_time, run_id) as number
from (select distinct id as run_id, thread_id, start_time from raw_runs where is_root and thread_id is not null)
