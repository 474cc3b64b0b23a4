/*
kind = "public"
about = "One row per wording of a rubric key that has been reworded: how far reviewers agreed under it."
key = ["key", "wording"]
compute = "goldgate.calibration.reviewers:reviewer_agreement"
uses = ["rubric", "key_labels", "shared_answers"]
settings = ["min_reliability", "calibration.min_runs", "calibration.target_reliability"]
shares = "agreement_figures.toml"
preview = """
select key, wording, asked_from, verdict, n_items, alpha
from this order by is_current desc, asked_from desc
"""

[columns]
key = ["text", "The rubric key."]
wording = ["integer", "1 for the first."]
asked_from = ["timestamptz", "When Goldgate saw it replace the one before. Null for the first."]
is_current = ["boolean", "Whether it is the last, which reviewer_agreement gives too."]
*/
from wording_totals where key in (select key from wordings where wording > 1) order by key, wording
