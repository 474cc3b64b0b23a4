/*
kind = "view"
about = "One row per side of a pairwise preference between two experiments."

[columns]
source = ["text", "Where it was read from."]
comparison = ["text", "Shared by the two sides."]
run_id = ["text", "This side's run."]
key = ["text", "What the two were compared on."]
is_person = ["boolean", "Whether a person chose."]
reviewer = ["text", "That person, or else the source's word for what chose."]
score = ["double", "Higher on the side that was preferred."]
created_at = ["timestamptz", "When the choice was made."]
*/
with chosen as (select *, coalesce(ls_user_id, user_id) as author_id from live(raw_preferences))

select
    'langsmith' as source,
    coalesce(feedback_group_id, comparative_experiment_id) as comparison,
    run_id,
    key,
    author_kind(source_type, author_id, key) = 'reviewer' as is_person,
    if(is_person, coalesce(person, author_id), source_type) as reviewer,
    score,
    created_at
from chosen
left join stg_people as people on people.id = author_id
where score is not null and source_type is not null
