/*
kind = "view"
about = "The coded answers that have a second one on the same run and key, with facts about the run."
*/
with shared as (
    select key, run_id, min(reviewer) as first_reviewer
    from coded_answers
    group by all
    having count(*) > 1
),

described as (
    select
        shared.*,
        hash(coalesce(runs.thread_id, run_id)) as thread,
        runs.start_time,
        runs.category,
        not verdicts.reviewers_agree as is_disputed
    from shared
    join verdicts using (key, run_id)
    left join runs using (run_id)
)

select
    coded_answers.*,
    thread,
    start_time,
    category,
    is_disputed and reviewer = first_reviewer as marks_a_dispute
from coded_answers
join described using (key, run_id)
