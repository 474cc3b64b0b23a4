-- Queued threads whose turns have not been listed since their item last changed.
select list(distinct thread_id)
from queue_items
where item_type = 'THREAD' and is_in_review and ($since is null or changed_at >= $since)
