select
    md5(run_id || key)::uuid::text as id,
    run_id::text as run_id,
    began as run_start_time,
    key,
    (hash(run_id, key, version) % 100 < 78)::integer as score,
    $comment as comment,
    'model' as source_type,
    'v1' as judge_version,
    began + to_seconds(10 + hash(key, run_id) % 290) as created_at,
    created_at + to_days(version - 1) as modified_at,
    false as is_by_person,
    began + to_days(version) as observed_at,
    false as is_deleted
from old_runs, unnest($keys) as keys(key), (values (1), (2)) as versions(version)
where version = 1 or hash(key, run_id) % 1000 = 0  -- One score in a thousand was edited.
