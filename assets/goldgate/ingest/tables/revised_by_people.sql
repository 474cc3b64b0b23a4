/*
kind = "internal"
about = "One row per person's feedback that has more than one version. The judge's files are not opened."
key = ["id"]

[columns]
id = ["text", "The feedback."]
*/
with by_people as not materialized (from stg_feedback where is_by_person)

select id from revised(by_people)
