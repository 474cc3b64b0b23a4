-- Whether two answers to a key agree, by the review rules.
create macro answers_agree(score, label, passes, other_score, other_label, other_passes, rubric) as if(
    (rubric).scale = 'categorical',
    label = other_label,
    round(abs(score - other_score), 9) <= (rubric).tolerance and passes = other_passes
);

-- 1 if the judge gives the people's verdict, or their label on a key that cannot fail, and else 0.
-- Where people tie it is a fraction, so that hard runs are neither dropped nor decided for them.
create macro verdict_agreement(judge_passes, judge_label, human_passes, human_labels) as coalesce(
    1 - abs(judge_passes::integer - human_passes),
    list_contains(human_labels, judge_label)::integer / len(human_labels)
);

-- In UTC. With a time zone, DuckDB would ask a calendar library about every row.
create macro week_of(day) as date_trunc('week', make_timestamp(epoch_us(day)))::date;

-- The slice that a run is in, for each dimension.
create macro slices_of(day, version, category, segments) as [
    {'dimension': 'day', 'slice': coalesce(day::text, 'unknown')},
    {'dimension': 'version', 'slice': coalesce(version, 'unknown')},
    {'dimension': 'category', 'slice': coalesce(category, 'unknown')}
] || [{'dimension': entry.key, 'slice': coalesce(entry.value, 'unknown')} for entry in map_entries(segments)];
