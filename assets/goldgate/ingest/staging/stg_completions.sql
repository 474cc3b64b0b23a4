/*
kind = "view"
about = "One row per queue item and person whose own time of completion is known."

[columns]
source = ["text", "Where it was read from."]
item_id = ["text", "The item."]
id = ["text", "The person, as an id of stg_people."]
completed_at = ["timestamptz", "When they completed it."]
*/
-- An item tells only when it was last reviewed, which is of no use where two people finished between reads.
with first_seen as (
    select source, id as item_id, person, min(observed_at) as observed_at, arg_min(reviewed_at, observed_at) as completed_at
    from stg_assignment_versions, unnest(completed_by) as completer(person)
    group by all
)

select source, item_id, person as id, completed_at
from first_seen
qualify count(*) over (partition by item_id, observed_at) = 1
