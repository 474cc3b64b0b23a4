/*
kind = "public"
about = """One row per rubric key and reviewer: their harshness on shared runs, and their agreement \
with peers and finals. Nobody's answers are dropped for it."""
key = ["key", "reviewer"]
compute = "goldgate.calibration.reviewers:reviewer_bias"
uses = ["rubric", "key_labels", "shared_answers", "reviewer_codes"]
settings = ["calibration.outlier_margin"]
preview = """
select reviewer, key, is_outlier, leaning, n_shared, bias, peer_agreement
from this order by is_outlier desc, abs(bias) desc
"""

[columns]
key = ["text", "The rubric key."]
reviewer = ["text", "The reviewer's email."]
n_answers = ["integer", "Their counted answers."]
n_shared = ["integer", "Those on runs that someone else also answered."]
pass_rate = ["double", "The share of their answers that pass. It depends on which runs they got."]
peer_agreement = ["double", "How often another reviewer of the same run agrees with them."]
n_finals = ["integer", "Their answers on which a lead set a final."]
final_agreement = ["double", "How often the final agrees with them."]
bias = ["double", "raw_bias, shrunk towards zero as far as it could be noise."]
raw_bias = ["double", "Their score minus the median reviewer's on the same run. On a categorical key, their pass rate."]
raw_bias_low = ["double", "Its lower 95% limit."]
raw_bias_high = ["double", "Its upper 95% limit."]
p_value = ["double", "Corrected for all reviewers and keys. Null under 10 shared runs or 3 reviewers."]
is_outlier = ["boolean", "Whether the bias is significant, and at least outlier_margin of the scale."]
leaning = ["text", "harsh or lenient, for an outlier."]
reading = ["text", "The row in plain words."]

[checks.no_outliers]
about = "Each reviewer scores about as strictly as the others who saw the same runs."
advice = """`goldgate sql "select reviewer, key, reading from reviewer_bias where is_outlier"` says by how much. Go \
through some shared runs together."""
failing = "select format('{} ({} on {})', reviewer, leaning, key) from this where is_outlier"
blocking = false
*/
from reviewer_records order by key, reviewer
