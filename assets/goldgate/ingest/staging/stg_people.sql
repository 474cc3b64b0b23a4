/*
kind = "internal"
about = "One row per id that a source has used for a person. LangSmith has up to three for each."
key = ["id"]

[columns]
source = ["text", "Where it was read from."]
id = ["text", "The id."]
person = ["text", "The person's email or, if they left before Goldgate saw it, one of their ids."]
*/
with member_ids as (
    select
        unnest([id, user_id, ls_user_id]) as id,
        -- The newest email, for someone who left and came back under a new identity.
        arg_max(lower(email), (not is_deleted, observed_at)) over (partition by coalesce(ls_user_id, user_id, id))
            as email,
        coalesce(ls_user_id, user_id, id) as own_id
    from latest(raw_members)
),

members as (select id, min(coalesce(email, own_id)) as person from member_ids group by id),

authors as (select distinct user_id, ls_user_id from raw_feedback where is_by_person),

author_ids as (
    select
        unnest([user_id, ls_user_id]) as id,
        coalesce(by_ls_user.person, by_user.person, ls_user_id, user_id) as person,
        ls_user_id is not null as is_linked
    from authors
    left join members as by_ls_user on by_ls_user.id = ls_user_id
    left join members as by_user on by_user.id = user_id
),

everyone as (
    from members
    union all
    select id, arg_max(person, (is_linked, person)) from author_ids anti join members using (id) group by id
)

select 'langsmith' as source, id, person from everyone where id is not null
union all
select distinct 'file', 'file:' || rater, rater from raw_ratings where kind = 'reviewer'
