/*
kind = "view"
about = "One row per version of a rule that sends runs to a queue."

[columns]
source = ["text", "Where it was read from."]
id = ["text", "The rule."]
observed_at = ["timestamptz", "When Goldgate read this version."]
name = ["text", "Its name."]
sampling_rate = ["double", "The share of matching runs that it sends."]
is_selective = ["boolean", "Whether it picks runs by their scores or errors, and so gives no fair sample."]
*/
with versions as (
    select *, concat_ws(' ', filter, trace_filter, tree_filter, thread_filter) as conditions from raw_rules
)

select
    'langsmith' as source,
    id,
    observed_at,
    display_name as name,
    sampling_rate,
    is_selective(conditions) as is_selective
from versions
