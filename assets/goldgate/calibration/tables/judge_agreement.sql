/*
kind = "public"
about = """One row per rubric key and judge version: the judge against people on the calibration sample, \
weighted by inclusion probability."""
key = ["key", "judge_version"]
compute = "goldgate.calibration.judge:judge_agreement"
uses = ["rubric", "key_labels", "sampled_answers", "unreliable_keys", "judge_present"]
settings = ["min_reliability", "calibration.min_runs", "calibration.reviewer_expertise"]
shares = "judge_figures.toml"
metrics = "select concat_ws(' ', 'agreement', key, judge_version), agreement from this"
preview = """
select key, judge_version, verdict, is_drifting, n_items, agreement, kappa, tpr, tnr
from this order by recent_since desc nulls last, key
"""

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "From the feedback's metadata, or else the prompt commit live at the time, or else unknown."]
unreviewed_share = ["double", "n_unreviewed over n_sampled."]
alt_test_winning_rate = ["double", "The share of reviewers whom the judge can stand in for. Needs three with 30 runs each."]
alt_test_advantage = ["double", "How often the judge is at least as close to the others as the reviewer left out."]
passes_alt_test = ["boolean", "Whether the winning rate is one half or more."]
is_drifting = ["boolean", "Whether it was drifting on the last day that it scored."]
recent_since = ["date", "Its present state is measured from here: when its drift began, or else over its last four weeks."]
recent_items = ["integer", "Compared runs since then."]
recent_agreement = ["double", "Its agreement on those."]
recent_agreement_low = ["double", "Its lower 95% limit."]
recent_agreement_high = ["double", "Its upper 95% limit."]
recent_failures = ["integer", "Those that people fail."]
recent_caught = ["integer", "Those that the judge fails too."]
recent_tpr = ["double", "Of those that people pass, the share that it passes."]
recent_tnr = ["double", "The share of failures that it catches, weighted, with a tie as half a failure."]
recent_tnr_low = ["double", "Its lower 95% limit."]
recent_tnr_high = ["double", "Its upper 95% limit."]
cut_off = ["double", "The worst of the judge's scores that should pass, on the reviewers' scale. Null unless it surely beats pass_at."]
cut_off_agreement = ["double", "Its agreement with that cut-off, out of fold."]
verdict = ["text", "reliable, unreliable or too_few_runs, by kappa's limits over the version's whole life; or unclear_rubric."]
looks_reversed = ["boolean", "Whether it clearly runs against the reviewers, as when its 1 means bad."]
reading = ["text", "The row in plain words."]

[checks.judge_is_reliable]
about = "Each judge agrees with reviewers well enough for its scores to be used."
advice = """`goldgate sql "select key, judge_version, reading from judge_agreement"` says how it errs. If the policy \
names its prompt, `goldgate judge refresh` tries a better one."""
failing = "select key || ' ' || judge_version from this where verdict = 'unreliable'"
blocking = false
*/
from judge_comparisons order by run_id
