-- The items of the $days days before today that no day's budget has paid for yet.
select queue, count(*) as n_items
from item_stays
where current_date - added_at::date between 1 and $days
    and (list_contains($on_credit::text[], queue) or not is_sent_by_goldgate(source))
    -- The cost of a review includes its share of disputes.
    and source != 'goldgate disputed'
    and (status != 'removed' or len(completed_by) > 0)
group by queue
