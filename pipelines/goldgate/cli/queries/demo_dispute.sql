-- A dispute that one passing final on correctness would release.
select run_id
from review_states
join verdicts using (run_id)
where state = 'disputed' and not is_thread and run_id not in (select run_id from proposals)
group by run_id
having bool_and(if(key = 'correctness', is_disputed, passes)) and not bool_or(key = 'proactive')
order by run_id
