select
    reviewer,
    case
        when is_inline then 'left inline'
        when is_counted then 'counts'
        when not is_completed then 'not completed'
        when len(missing_keys) > 0 then 'incomplete: no ' || array_to_string(missing_keys, ', ')
        else 'no answer'
    end as review
from reviews
where run_id = $run_id
order by reviewer
