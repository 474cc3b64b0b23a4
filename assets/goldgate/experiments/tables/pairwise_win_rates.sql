/*
kind = "public"
about = "One row per pair of experiments and key, for people and for automatic judges apart."
key = ["experiment_a", "experiment_b", "key", "is_person"]
compute = "goldgate.experiments.pairwise:win_rates"
preview = """
select experiment_a, experiment_b, key, is_person, n_examples, win_rate, win_rate_low, win_rate_high
from this order by n_examples desc
"""

[columns]
experiment_a = ["text", "One experiment: the earlier."]
experiment_b = ["text", "The other."]
key = ["text", "What they were compared on."]
is_person = ["boolean", "Whether these are people's preferences."]
n_examples = ["integer", "Examples compared."]
n_preferences = ["integer", "Preferences given."]
win_rate = ["double", "How often experiment_b is preferred. Each example counts once, and a tie as half."]
win_rate_low = ["double", "Its lower 95% limit (Wilson, over examples)."]
win_rate_high = ["double", "Its upper 95% limit."]
raw_agreement = ["double", "How often two reviewers of one example choose alike."]
alpha = ["double", "Krippendorff's alpha of their choices, nominal."]
alpha_low = ["double", "Its lower 95% limit."]
alpha_high = ["double", "Its upper 95% limit."]
*/
select experiment_a, experiment_b, key, is_person, example_id, b_wins from pairwise_preferences
