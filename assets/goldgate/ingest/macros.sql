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

-- LangSmith's ways of saying who wrote a feedback row, and that it is a final.
create macro final_key(key) as key || '.final';
create macro is_final_key(key) as ends_with(key, '.final');
create macro rubric_key(key) as if(is_final_key(key), left(key, -length('.final')), key);

create macro is_from_a_person(source_type, key) as
    (source_type = 'app' or is_final_key(key)) and not starts_with(key, 'goldgate.');

create macro user_keys() as
    setting_list('routing.user_keys') || json_keys(setting('calibration.user_pass_at'));

-- A judge that runs as a script writes plain API feedback, so only its key tells it from a user.
create macro scripted_judge_keys() as
    [key for key in setting('rubric') ->> '$.*.judge.key' if key is not null and key not in user_keys()];

create macro author_kind(source_type, author_id, key) as case
    when source_type not in ('app', 'api', 'model', 'auto_eval') then 'unknown'
    when starts_with(key, 'goldgate.') then 'pipeline'
    when source_type in ('model', 'auto_eval') then 'judge'
    when source_type = 'api' and key in scripted_judge_keys() then 'judge'
    when source_type = 'app' and author_id is not null then 'reviewer'
    else 'user'
end;

-- Whether a rule picks runs by their scores or errors. Quoted values are left out, so that a filter
-- on a tag named "feedback" stays a fair one.
create macro is_selective(conditions) as
    regexp_matches(regexp_replace(conditions, '"(?:[^"\\]|\\.)*"', '', 'g'), '\b(feedback|error|has_error|status)', 'i');
