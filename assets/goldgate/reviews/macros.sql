create macro folded(labels) as [lower(trim(label)) for label in labels];

-- A question's required_if and visible_if, on a map from key to score. Null with no condition.
create macro condition_holds(condition, given) as case
    when len((condition).rules) > 0 then
        list_aggregate(
            [
                case rule.op
                    when 'is_empty' then not coalesce(map_contains(given, rule.key), false)
                    when 'is_not_empty' then coalesce(map_contains(given, rule.key), false)
                    else coalesce(list_contains(rule."values", given[rule.key]), false)
                end::integer
                for rule in (condition).rules
            ],
            'sum'
        ) >= if((condition)."join" = 'any', 1, len((condition).rules))
end;

-- A JSON value that says something: not null, blank text, or an empty list or object.
create macro non_blank_json(content) as case
    when non_blank(content ->> '$') not in ('{}', '[]') then content::json
end;

-- The score as a number, if it fits the key's scale. Only a judge may answer between the steps.
create macro score_in_scale(score, rubric, is_judge) as case
    when (rubric).scale != 'categorical'
        and score between (rubric).min and (rubric).max
        and (is_judge or (rubric).scale = 'continuous' or score = round(score))
        then score
end;

-- A judge's score on the reviewers' scale. It stays exact where the two scales are the same.
create macro on_rubric_scale(score, rubric) as if(
    (rubric).judge_min = (rubric).min and (rubric).judge_max = (rubric).max,
    score,
    round(
        (rubric).min + ((rubric).max - (rubric).min)
            * (score - (rubric).judge_min) / ((rubric).judge_max - (rubric).judge_min),
        9
    )
);

create macro numeric_answer(score, value) as coalesce(
    score,
    case json_type(value) when 'BOOLEAN' then value::boolean::double else try_cast(value ->> '$' as double) end
);

-- The labels that a row names, whether by text, by a list, or by the number in the source's own scale.
create macro given_labels(score, value, rubric) as case
    when (rubric).scale != 'categorical' then null
    when json_type(value) = 'ARRAY' then value ->> '$[*]'
    when json_type(value, '$.values') = 'ARRAY' then value ->> '$.values[*]'
    when value is not null then [value ->> '$']
    when score is not null
        then [coalesce((rubric).config_labels[list_position((rubric).config_scores, score)], format('{:g}', score))]
end;

-- Those labels in the policy's spelling and order, if every one is a category.
create macro labels_in_scale(labels, rubric) as case
    when len(labels) > 0
        and (len(labels) = 1 or (rubric).multi_select)
        and list_has_all(folded((rubric).categories), folded(labels))
        then [label for label in (rubric).categories if list_contains(folded(labels), lower(label))]
end;

-- Null when there is no answer, or the key has no notion of passing.
create macro answer_passes(score, labels, rubric) as case
    when (rubric).scale = 'categorical'
        then if(len((rubric).passing) > 0, list_has_all((rubric).passing, labels), null)
    when (rubric).lower_is_better then score <= (rubric).pass_at
    else score >= (rubric).pass_at
end;

-- The policy's failure modes that an answer names, however they are spelt or listed.
create macro modes_named(answer) as [
    mode
    for mode in [
        regexp_replace(trim(lower(word), ' "[]'), '[ -]', '_', 'g')
        for word in regexp_split_to_array(if(length(answer) < 500, answer, null), '[,+]')
    ]
    if list_contains(json_keys(setting('failure_modes')), mode)
];

-- Orders rows of `review_feedback`, latest last.
create macro recency(said) as ((said).modified_at, (said).created_at, (said).feedback_id);

create macro was_asked(asked, moment) as coalesce(moment >= (asked).since, true);

-- Whether a row of `queue_keys` must be answered by someone who finished at `moment` with the answers `given`.
create macro is_needed(asked, given, moment) as
    was_asked(asked, moment)
    and coalesce(condition_holds((asked).visible_if, given), true)
    and coalesce(condition_holds((asked).required_if, given), (asked).is_required);

-- A feedback value that is safe in a public table without its trace: a label, failure modes or one word, not prose.
create macro short_label(value, is_label) as case
    when value is null or length(value ->> '$') > 60 then null
    when is_label then redact(value ->> '$')
    when len(modes_named(value ->> '$')) = len(regexp_split_to_array(value ->> '$', '[,+]')) then value ->> '$'
    when not regexp_matches(value ->> '$', '[\s\pZ]') then redact_whole('feedback_value', value ->> '$')
end;

-- The text less the phrases in which "should be" and its like approve of the output, and offer nothing else.
create macro without_praise(words) as regexp_replace(
    words,
    format(
        '(?i)(\b({0})\s+([\w''’]+\s+){{1,4}}should\s+(be|say|have)(\s+been)?(\s+({1}))?'
            || '|\b(should\s+(be|have\s+been)|correct\s+answer\s+is)\s+((just|quite|perfectly|exactly|very)\s+)?({2}))'
            || '(\s+(here|now|too|there|indeed))?\s*([.!)]|[,;]|$|\s-\s|[^\x00-\x{{2fff}}]|\band\b)',
        'as|how|what|where|like|way|everything|all',
        'done|said|written|handled|answered|worded|phrased|treated',
        'fine|ok|okay|good|good enough|good to go|great|enough|acceptable|proud|happy|pleased|given|there|this one|that'
    ),
    ' ',
    'g'
);
