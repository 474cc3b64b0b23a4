-- A value from the policy, as text: setting('dataset.name').
create macro setting(path) as json_extract_string(getvariable('policy'), '$.' || path);
create macro setting_list(path) as from_json(setting(path), '["text"]');

-- The newest version of each record in a lake table, tombstones included. Few records have a
-- second version, so only those are sorted.
create macro latest(versions) as table
with revised as (
    select hash(id) as id_hash from query_table(versions) group by id_hash having count(*) > 1
)
select * from query_table(versions) anti join revised on hash(id) = id_hash
union all
select * from query_table(versions) semi join revised on hash(id) = id_hash
qualify row_number() over (partition by id order by observed_at desc) = 1;

create macro live(versions) as table select * from latest(versions) where not is_deleted;

-- For short labels and ids. Free text needs its whole trace to be redacted well: see `cases`.
create macro redact(label) as case
    when label is null or try_cast(label as uuid) is not null then label
    else redact_labels(label)
end;

create macro non_blank(words) as case when regexp_matches(words, '[^\s\pZ]') then words end;

-- Where a run falls in [0, 1), for a purpose. Unlike hash(), md5 is the same in every release.
create macro draw(purpose, id) as
    md5_number_lower(concat_ws(':', purpose, setting('project'), id)) / 2 ** 64;
