select
    run_id::text as id,
    run_id::text as trace_id,
    md5(run_id::text)::uuid::text as thread_id,
    'support_agent' as name,
    'CHAIN' as run_type,
    'SUCCESS' as status,
    true as is_root,
    began as start_time,
    began + interval 3 second as end_time,
    json_object('category', ['refund', 'delivery', 'account'][1 + (hash(run_id) % 3)::integer]) as metadata,
    began + interval 1 day as observed_at,
    false as is_deleted
from old_runs
