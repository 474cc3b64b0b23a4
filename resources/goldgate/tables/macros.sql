-- A value from the policy, as text: setting('dataset.name').
create macro setting(path) as json_extract_string(getvariable('policy'), '$.' || path);
create macro setting_list(path) as from_json(setting(path), '["text"]');

-- The records of a lake table that have more than one version. Counting hashes spares memory.
create macro revised(versions) as table
with twice as (select hash(id) as id_hash from query_table(versions) group by id_hash having count(*) > 1)
select distinct id from query_table(versions) semi join twice on hash(id) = id_hash;

-- The newest version of each record, tombstones included. Few have a second, so only those are sorted.
create macro newest(versions, revised_ids) as table
select * from query_table(versions) anti join query_table(revised_ids) using (id)
union all
select * from query_table(versions) semi join query_table(revised_ids) using (id)
qualify row_number() over (partition by id order by observed_at desc) = 1;

create macro latest(versions) as table
with revised_ids as materialized (from revised(versions)) from newest(versions, revised_ids);

create macro live(versions) as table select * from latest(versions) where not is_deleted;

-- A cast that fails is slow, so short text is spared it.
create macro is_uuid(label) as if(strlen(label) < 32, false, try_cast(label as uuid) is not null);

-- For short labels and ids. Free text needs its whole trace to be redacted well: see `cases`.
create macro redact(label) as case
    when label is null or is_uuid(label) then label
    else redact_labels(label)
end;

-- Words that programs name things with, around at most one short number, UUID or hash.
create macro is_impersonal(label) as regexp_full_match(
    label,
    format('(?i)[a-z]|{0}({1})?{0}',
        '([-_:./ ]|(' || concat_ws('|',
            'agent|ai|answer|api|app|assistant|bot|call|chain|chat|completion|executor|generate|graph|handle|invoke',
            'lambda|lang|llm|main|message|model|open|parallel|pipeline|prompt|qa|query|question|rag|react|reply',
            'request|response|retrieval|retriever|run|runnable|search|sequence|stream|support|task|tool|workflow',
            'case|conv|conversation|customer|id|session|test|thread|ticket|turn|user',
            'bad|correct|down|fail|false|good|helpful|incorrect|negative|neutral|no|ok|pass|positive|thumb|true|up|yes'
        ) || ')s?)*',
        '[a-z]?(\d{1,6}|\d(\.\d+){1,2})|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24,}'
    )
);

-- For a value that an app may build from a person's name, and that is shown without the trace
-- that would give the name away. No shape tells a name, so whatever might hold one is replaced whole.
create macro redact_whole(field, label) as case
    when label is null or is_uuid(label) then label
    when not setting('redaction.enabled')::boolean then label
    when is_impersonal(label) then if(setting('redaction.patterns') = '{}', label, redact(label))
    when field in setting_list('redaction.keep_fields') or 'name' not in setting_list('redaction.detectors')
        then redact(label)
    else '[' || upper(field) || '_' || translate(left(keyed_hash(label), 16), '0123456789', 'ghjkmnpqrs') || ']'
end;

create macro redact_thread(id) as redact_whole('thread_id', id);

create macro redact_run_name(name) as case
    when name = setting('project') or name in setting_list('reviews.allowed_child_runs') then name
    when not is_impersonal(name) and names_nobody(name) then redact(name)
    else redact_whole('run_name', name)
end;

-- A tag is kept if it reads as a program's word, such as `beta` or `env:prod`, and names no one.
create macro redact_tag(tag) as if(
    regexp_full_match(tag, '[a-z0-9][a-z0-9_.:=/-]*')
        and not regexp_matches(tag, '(user|customer|client|name|author|owner|patient|member|account|by)(_?id)?[_.:=/-]'),
    redact(tag),
    redact_whole('tag', tag)
);

create macro non_blank(words) as case when regexp_matches(words, '[^\s\pZ]') then words end;

-- Where a run falls in [0, 1), for a purpose. Unlike hash(), md5 is the same in every release.
create macro draw(purpose, id) as
    md5_number_lower(concat_ws(':', purpose, draw_seed(), id)) / 2 ** 64;
