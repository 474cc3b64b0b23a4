/*
kind = "internal"
about = "One row per rubric key that a judge's prompt may score."
key = ["key"]
compute = "goldgate.ingest.prompts:judge_keys"
settings = ["project", "rubric", "judge.prompt", "judge.keys"]

[columns]
key = ["text", "The rubric key."]
prompt = ["text", "The prompt."]
field = ["text", "What the judge calls the key."]
is_named = ["boolean", "Whether the policy ties the two by name. Otherwise the prompt's schema decides."]
is_default = ["boolean", "Whether the prompt is `judge.prompt`."]
*/
select 1
