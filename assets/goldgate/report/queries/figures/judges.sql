-- The judges that score today, troubled ones first, each with those that it replaced.
select
    status.*,
    if(measured.n_items > 0, measured, null) as figures,
    pass_rates.judge_rate,
    pass_rates.corrected_rate,
    coalesce(n_missed, 0) as n_missed,
    coalesce(n_flagged, 0) as n_flagged,
    (
        select list(reading order by replaced_on desc)[:2] from judge_status as old where old.key = status.key and not old.is_current
    ) as earlier,
    (
        select list(reading order by abs(favour) desc)[:4]
        from judge_slices as slices
        where slices.key = status.key and slices.judge_version = status.judge_version and slices.verdict != 'unclear'
    ) as leanings
from judge_status as status
left join judge_agreement as measured using (key, judge_version)
left join pass_rates using (key, judge_version)
left join (
    select
        key,
        judge_version,
        count(*) filter (direction = 'only_judge_passes') as n_missed,
        count(*) filter (direction = 'only_people_pass') as n_flagged
    from judge_disagreements
    group by all
) as mistakes using (key, judge_version)
where is_current
order by status.verdict not in ('drifting', 'unreliable', 'reversed'), key, judge
