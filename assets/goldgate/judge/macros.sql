-- Changes when any of people's answers in `judge_labels.labels` does.
create macro answers_hash(labels) as
    md5(to_json([labels -> '$[*].key', labels -> '$[*].score', labels -> '$[*].label'])::text);

-- Where a judge stands, from its row of `judge_agreement`. Only a reliable one's scores can be trusted.
create macro judge_standing(n_items, looks_reversed, is_drifting, verdict) as
    case
        when coalesce(n_items, 0) = 0 then 'unmeasured'
        when looks_reversed then 'reversed'
        when is_drifting then 'drifting'
        else verdict
    end;
