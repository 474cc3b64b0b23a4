select proposed_by, kind, if(is_settled, 'settled', 'waits for a lead') as status
from proposals
where run_id = $run_id
order by proposed_at
