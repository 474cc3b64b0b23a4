/*
kind = "internal"
about = "One row per feedback of which the lake holds more than one version."
key = ["id"]

[columns]
id = ["text", "The feedback."]
*/
select id from revised(stg_feedback)
