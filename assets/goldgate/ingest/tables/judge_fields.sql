/*
kind = "view"
about = """One row per field that the live commit of exactly one judge's prompt answers. It names the judges \
that the policy does not."""
*/
with latest as (
    from live(raw_judge_versions)
    where prompt is not null
    qualify row_number() over (partition by prompt order by live_from desc, observed_at desc) = 1
)

select field, any_value(prompt || ':' || commit_hash[:8]) as judge
from (select prompt, commit_hash, unnest(fields ->> '$[*]') as field from latest)
group by field
having count(*) = 1
