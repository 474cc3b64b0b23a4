/*
kind = "internal"
about = """One row per counted answer, as it stood on completion, that has a second one on the same run \
and key. Coded as numbers and sorted, so that statistics are quick and repeat to the last digit."""
key = ["key", "item", "reviewer"]

[columns]
key = ["text", "The rubric key."]
item = ["ubigint", "A hash of the run."]
reviewer = ["integer", "The code in reviewer_codes."]
value = ["double", "The score, or the label's position in key_labels."]
passes = ["boolean", "Whether the answer passes. False on a key that cannot fail."]
is_disputed = ["boolean", "Whether the run's answers disagree."]
thread = ["ubigint", "A hash of the run's thread, or else of the run."]
*/
with counted as (
    select
        key,
        hash(run_id) as item,
        reviewer_codes.code as reviewer,
        coalesce(original_score, list_position(labels, original_label)) as value,
        coalesce(original_passes, false) as passes
    from answers
    join reviewer_codes using (reviewer)
    left join key_labels using (key)
    where is_counted
),

shared as (select key, item from counted group by all having count(*) > 1),

described as (
    select
        key,
        hash(run_id) as item,
        not reviewers_agree as is_disputed,
        hash(coalesce(thread_id, run_id)) as thread
    from verdicts
    left join (select run_id, thread_id from runs where thread_id is not null) using (run_id)
)

select *
from counted
join (from described semi join shared using (key, item)) using (key, item)
order by item, reviewer
