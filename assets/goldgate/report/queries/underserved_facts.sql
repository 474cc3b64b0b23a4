-- Every run of each fact that may need older runs than the newest, for a list of the $most best for the $wanted facets.
-- Older runs can only improve on the last place that the newest would fill, so no fact needs more runs than that.
create or replace temporary table underserved_facts as
with last_place as (select coalesce(min(place, $most)[$most], $most) as n_needed from places($wanted)),

served as (select facet, value from numbered_facts, last_place where len(runs) >= n_needed)

select *, (from last_place) as n_needed
from facts_of(listable_runs)
anti join served using (facet, value)
where list_contains($wanted, facet)
