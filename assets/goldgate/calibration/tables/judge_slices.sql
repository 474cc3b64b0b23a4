/*
kind = "public"
about = """One row per rubric key, judge version, dimension and slice of the calibration sample: where the \
judge is wrong, and whom it favours. judge_agreement_weekly has the weeks."""
key = ["key", "judge_version", "dimension", "slice"]
compute = "goldgate.calibration.slices:judge_slices"
uses = ["reviewed_content"]
preview = """
select key, dimension, slice, verdict, n_items, agreement, favour
from this order by verdict = 'unclear', agreement
"""

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "The judge."]
dimension = ["text", "version, category, a segment's field, output_length or producing_model."]
slice = ["text", "Its value. Lengths are short, medium and long, by thirds."]
n_items = ["integer", "Sampled runs with both a judge's verdict and a person's."]
agreement = ["double", "How often the judge gives the people's verdict."]
agreement_low = ["double", "Its lower 95% limit."]
agreement_high = ["double", "Its upper 95% limit."]
tpr = ["double", "Of the runs that people pass, the share that the judge passes."]
tnr = ["double", "Of the runs that people fail, the share that the judge fails."]
favour = ["double", "How much more often the judge passes these runs than others with the same verdict from people."]
favour_low = ["double", "Its lower limit. The ranges of a judge's slices hold together 99% of the time."]
favour_high = ["double", "Its upper limit."]
verdict = ["text", "favoured or penalised if that range leaves out zero, or else unclear."]
reading = ["text", "The row in plain words."]
*/
select
    key,
    judge_version,
    run_id,
    compared.cluster_id,
    compared.weight,
    judge_passes,
    compared.human_passes,
    slices_of(day, agent_version, category, segments)
        || [{'dimension': 'producing_model', 'slice': coalesce(producing_model, 'unknown')}] as slices
from judge_comparisons as compared
join sampled_verdicts using (run_id, key)
left join producing_models using (run_id)
where judge_passes is not null and compared.human_passes is not null
order by run_id
