-- Runs that a lead has settled, to bring $queue up to $wanted. Passes and failures take turns, so that one
-- answer for everything scores badly. Runs of earlier rounds go last, as people have been through their answers.
-- Otherwise the newest go first, as older traces may have expired.
with tried as (from live(raw_queueings) where queue = $queue and status != 'intended'),

used as (select run_id from stg_assignments where role = 'known_answer' and run_id is not null),

settled as (
    select
        run_id,
        start_time,
        row_number() over (partition by is_passing order by run_id in (from used), start_time desc, run_id) as turn
    from review_outcomes
    join runs using (run_id)
    semi join (from verdicts where has_final) using (run_id)
    anti join tried using (run_id)
    where state = 'adjudicated' and not is_thread and source != 'file'
),

chosen as (
    from settled
    qualify row_number() over (order by turn, run_id) <= $wanted - (select count(*) from tried where status = 'added')
)

select run_id, start_time, ['known_answer'] as reasons from chosen order by draw('known_answer', run_id)
