from unmeasured_judges anti join judge_status using (key) order by key
