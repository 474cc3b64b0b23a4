select judged, people_say, judge_says, difference, count(*) as n_runs from cells group by all order by all
