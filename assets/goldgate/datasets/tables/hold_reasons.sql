/*
kind = "public"
about = "One row per reason for which the gate holds a run, in the order that they are tried."
key = ["hold_reason"]
preview = "select hold_reason, n_runs, meaning, next_step from this where n_runs > 0 order by n_runs desc"

[columns]
hold_reason = ["text", "As in review_states."]
position = ["integer", "A run gets the first reason that applies, but the last two come before all."]
meaning = ["text", "What it means."]
next_step = ["text", "What releases such a run."]
n_runs = ["integer", "Runs held for it now."]
*/
with reasons(position, hold_reason, meaning, next_step) as (
    values
    (1, 'excluded', 'A lead has excluded it.', 'Only clearing that final brings it back.'),
    (2, 'inline', 'It was reviewed outside any queue, so its reviews serve only as labels.', 'Queue it, or have as many complete reviews as reviews.export_inline asks.'),
    (3, 'pending', 'It has too few complete reviews.', 'Reviewers need to finish it.'),
    (4, 'disputed', 'People disagree, or a proposed correction is unsettled.', 'A lead needs to set a final.'),
    (5, 'unreadable', 'Its content could not be read, redacted or written exactly.', 'See its fault. A lead can correct its output, or exclude it.'),
    (6, 'run_incomplete', 'It has not ended, has no output, or part of it could not be read.', 'See rejected_records, or have a lead correct the output.'),
    (7, 'not_root', 'It is a child run, whose inputs do not fit the app.', 'Queue its root, or name it in reviews.allowed_child_runs.'),
    (8, 'needs_correction', 'Its output did not pass, so it cannot be the reference.', 'A lead needs to write corrected_output.final or assertions.final.'),
    (9, 'unsafe_trajectory', 'Its tool calls break an invariant.', 'A lead needs to write corrected_trajectory.final.'),
    (10, 'unreliable_rubric', 'It rests on a key where reviewers agree no more than by luck.', 'Reword that key, or have a lead set its final.'),
    (11, 'pii', 'Something like personal data was left after redaction.', 'Add a pattern under redaction, or exclude it.'),
    (12, 'meaningless_reference', 'Redaction left too little of its reference to test an app against.', 'See redactions. List harmless values in redaction.keep_values, or have a lead correct the output.'),
    (13, 'not_uploadable', 'It is too large for the dataset, or LangSmith refused it.', 'See its fault. A refused one is tried again each day.'),
    (14, 'conflicting_reference', 'Leads corrected runs with this input differently.', 'A lead needs to make the corrections match, or exclude one.'),
    (15, 'duplicate_input', 'Another approved run already stands for this input.', 'Nothing needs doing.'),
    (16, 'withdrawn', 'The dataset had dropped it before this lake was recovered, and its trace has expired.', 'Nothing needs doing.'),
    (17, 'kept_as_published', 'Its example was taken back from the dataset, and stands in place of these reviews.', 'Any later decision replaces it.')
)

select reasons.*, count(run_id) as n_runs
from reasons
left join review_states using (hold_reason)
group by all
order by position
