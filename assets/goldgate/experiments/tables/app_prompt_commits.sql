/*
kind = "public"
about = "One row per commit of the app's prompt, which `evaluation.prompt` names."
key = ["commit_hash"]
preview = "select commit_hash, created_at, is_production, n_experiments from this order by created_at desc"

[columns]
commit_hash = ["text", "The commit."]
prompt = ["text", "The prompt."]
created_at = ["timestamptz", "When it was committed."]
is_production = ["boolean", "Whether the production tag points at it."]
n_experiments = ["integer", "Experiments that ran it."]

[checks.commits_are_evaluated]
about = "An experiment has run the app's prompt that is in production, and each newer commit."
advice = "Run `goldgate evaluate --prompt-commit {culprit}`."
failing = """
select commit_hash from this
where n_experiments = 0
    and created_at >= coalesce((select max(created_at) from this where is_production), '-infinity')
"""
blocking = false
*/
select id as commit_hash, prompt, created_at, is_production, count(experiment_id) as n_experiments
from live(raw_app_commits)
left join experiments on prompt_commit = id
group by all
order by created_at
