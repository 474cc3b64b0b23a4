/*
kind = "internal"
about = "One row per rubric key and word, such as yes or False, that its judge has given in place of a score."
key = ["key", "word"]
compute = "goldgate.calibration.words:judge_words"
settings = ["rubric"]

[columns]
key = ["text", "The rubric key."]
word = ["text", "As written."]
score = ["double", "What it stands for, on the judge's scale."]
*/
select distinct rubric.key, value as word
from feedback
join rubric on rubric.judge_key = feedback.key
where role = 'judge' and score is null and value is not null
