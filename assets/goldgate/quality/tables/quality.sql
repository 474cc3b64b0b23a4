/*
kind = "public"
about = """One row per rubric key that can fail, dimension and slice: the share of its runs that reviewers \
would pass."""
key = ["key", "dimension", "slice"]
compute = "goldgate.quality.rates:quality"
metrics = "select key, rate from this where dimension = 'all'"
preview = """
select key, dimension, slice, n_reviewed, rate, rate_low, rate_high, judge_rate
from this where dimension in ('all', 'version', 'week')
qualify position = max(position) over (partition by key, dimension)
order by key, dimension
"""

[columns]
key = ["text", "The rubric key."]
dimension = ["text", "all, week, version, category or a segment's field."]
slice = ["text", "all, the week's Monday, or the value. `unknown` holds runs without one, and `(other)` rare values with no review."]
position = ["integer", "Its place in the dimension, by when its first run started, and then by name."]
n_runs = ["bigint", "Its runs."]
n_reviewed = ["integer", "Those in the random sample that people have answered."]
judge_rate = ["double", "The share of judges' verdicts that pass, uncorrected."]
rate = ["double", "The share that reviewers would pass. Null with no reviewed sample."]
rate_low = ["double", "Its lower 95% limit."]
rate_high = ["double", "Its upper 95% limit."]
effective_reviews = ["double", "How many reviews would be as precise with no judge, weights or threads."]
covered_share = ["double", "The share of its runs that the rate is about: those of days whose sample has been reviewed."]
reading = ["text", "The row in plain words."]
*/
from quality_tallies order by key, dimension, first_seen, by_numbers(slice), slice
