/*
kind = "view"
about = "One row per feedback key that holds a reviewer's own words, and no answer."
*/
select 'note' as key
union
select unnest(json_keys(value, 'notes')) from json_each(setting('queues'))
