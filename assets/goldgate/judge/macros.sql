-- Changes when any of people's answers in `judge_labels.labels` does.
create macro answers_hash(labels) as
    md5(to_json([labels -> '$[*].key', labels -> '$[*].score', labels -> '$[*].label'])::text);
