/*
kind = "view"
about = "The verdicts that were given under an unreliable wording. Rewording the key does not redeem them."
*/
select run_id, key, has_final
from (select verdicts.*, coalesce(wording, 1) as wording from verdicts left join later_wordings using (run_id, key))
semi join unreliable_wordings using (key, wording)
