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
wording = ["integer", "The wording under which the run was first answered."]
thread = ["ubigint", "A hash of the run's thread, or else of the run."]
*/
with counted as (
    select
        key,
        hash(run_id) as item,
        reviewer_codes.code as reviewer,
        coalesce(original_score, list_position(labels, original_label)) as value,
        coalesce(original_passes, false) as passes,
        coalesce(wording, 1) as wording,
        hash(coalesce(thread_id, run_id)) as thread
    from answers
    left join later_wordings using (run_id, key)
    left join (select run_id, thread_id from runs where thread_id is not null) using (run_id)
    join reviewer_codes using (reviewer)
    left join key_labels using (key)
    where is_counted
),

disputed as (select key, hash(run_id) as item, true as is_disputed from verdicts where not reviewers_agree),

shared as (
    from (select key, item from counted group by all having count(*) > 1) left join disputed using (key, item)
)

select * replace (is_disputed is true as is_disputed)
from counted
join shared using (key, item)
order by item, reviewer
