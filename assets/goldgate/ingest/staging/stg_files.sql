/*
kind = "view"
about = "One row per file of ratings in the policy. Each stands for a queue."

[columns]
source = ["text", "Where it was read from."]
queue_id = ["text", "Its id as a queue."]
queue = ["text", "Its name."]
role = ["text", "calibration if it is a random sample, and otherwise triage."]
reviewers = ["integer", "The reviews that each item needs."]
*/
select
    'file' as source,
    'file:' || (value ->> 'name') as queue_id,
    value ->> 'name' as queue,
    if((value ->> 'random_sample')::boolean, 'calibration', 'triage') as role,
    (value ->> 'reviewers')::integer as reviewers
from json_each(setting('files'))
