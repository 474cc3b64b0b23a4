/*
kind = "public"
about = """One row per slice set against its baseline: a version against the one before, a stretch of time \
against the four weeks before it, and a category or segment against the rest."""
key = ["key", "dimension", "slice"]
compute = "goldgate.quality.changes:quality_changes"
uses = ["sampled_verdicts"]
preview = """
select key, dimension, slice, baseline, verdict, difference, difference_low, difference_high
from this where is_current order by verdict desc, is_headline desc, difference
"""

[columns]
key = ["text", "The rubric key."]
dimension = ["text", "As in quality, or `since`: everything from the recent day on which a change is likeliest to have begun."]
slice = ["text", "As in quality, or that day."]
baseline = ["text", "The earlier version, `previous 4 weeks` or `rest`."]
n_reviewed = ["integer", "The slice's sampled reviews."]
n_baseline_reviewed = ["integer", "The baseline's."]
rate = ["double", "The slice's corrected pass rate."]
baseline_rate = ["double", "The baseline's."]
difference = ["double", "The first minus the second. Null if either has no review."]
difference_low = ["double", "Its lower limit. The range is wider than a 95% interval, as many are looked at every day."]
difference_high = ["double", "Its upper limit."]
verdict = ["text", "worse or better if the range leaves out zero and each side has ten reviews, or else unclear."]
more_reviews_needed = ["integer", "For unclear: about how many more, over both sides, would show the difference, or that it is within five points. 0 if it is already within them."]
is_current = ["boolean", "Whether it is a change over time or versions that still describes the app."]
is_headline = ["boolean", "Whether it is the one sure and current change that best tells of the key's fall, or rise."]
is_weak_spot = ["boolean", "Whether it is a category or segment that is surely worse than the rest, still has runs, and has not recovered."]
repeats_headline = ["boolean", "Whether it is a category or segment in which the headline's fall is concentrated."]
concentrated_in = ["text", "For a sure fall: up to three categories, or values of a segment, if they hold most of it."]
rate_there = ["double", "The share of the slice's sampled reviews in them that pass."]
baseline_rate_there = ["double", "The baseline's."]
failing_run_ids = ["text[]", "For worse: up to three of the latest sampled runs that people failed."]
reading = ["text", "The row in plain words."]

[checks.quality_holds]
about = "On each rubric key, the pass rate is not surely lower than it was."
advice = "`goldgate quality` says where it fell, and `goldgate failures` why runs fail."
failing = "select key from this where verdict = 'worse' and is_headline"
blocking = false
*/
from quality_tallies order by key, dimension, first_seen, by_numbers(slice), slice
