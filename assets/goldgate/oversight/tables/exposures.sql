/*
kind = "public"
about = "One row per dataset version or judge commit in LangSmith that holds what redaction now finds."
key = ["place", "name", "version"]
preview = "select place, name, version, n_examples, kinds from this order by n_examples desc"

[columns]
place = ["text", "dataset or prompt."]
name = ["text", "The dataset's or the prompt's name."]
version = ["text", "The version's moment, or the commit's hash."]
n_examples = ["integer", "The examples that hold something. For a commit, all that it shows."]
kinds = ["text[]", "What they hold: name, address, and so on."]
*/
select
    unnest(
        from_json(places, '[{"place": "text", "name": "text", "version": "text", "n_examples": "integer", "kinds": ["text"]}]'),
        max_depth := 2
    )
from live(raw_exposures)
