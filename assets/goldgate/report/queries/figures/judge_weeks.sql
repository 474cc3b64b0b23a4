select key, judge, title, judged, is_current, week as day, n_items, agreement, agreement_low, agreement_high, tnr
from judge_agreement_weekly
join judge_status using (key, judge_version)
where agreement is not null and week is not null
qualify week > max(week) over () - 365
order by key, day, is_current
