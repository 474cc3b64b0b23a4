/*
kind = "internal"
about = "One row per feedback of which the lake holds more than one version."
key = ["id"]

[columns]
id = ["text", "The feedback."]
*/
with by_others as not materialized (from stg_feedback where not is_by_person)

from revised_by_people union select id from revised(by_others)
