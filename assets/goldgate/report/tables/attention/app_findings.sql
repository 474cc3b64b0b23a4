/*
kind = "view"
about = "What needs attention in the app itself."
*/
-- Where each key's fall is concentrated. A list can be of several categories, but of only one value of a segment.
with places as (
    select key, string_agg(having_slice(dimension, slice), '&' order by slice) as place
    from quality_changes
    where repeats_headline
    group by key
    having count(*) = 1 or bool_and(dimension = 'category')
),

worse as (
    select
        *,
        concat_ws(
            '&', having_fact('sampled', key), having_fact('fails', key), having_slice(dimension, slice), if(is_headline, place, null)
        ) as failing
    from quality_changes
    left join places using (key)
    where verdict = 'worse'
),

-- A bad release or a weak slice usually fails on several keys at once, and is one problem.
problems as (
    select
        *,
        reading || coalesce(' It is also worse on ' || listed((list(key order by difference, key) over same)[2:]) || '.', '')
            as finding
    from worse
    where is_headline or (is_weak_spot and not repeats_headline)
    window same as (partition by dimension, slice)
    qualify row_number() over (partition by dimension, slice order by difference, key) = 1
),

falls as (
    select
        0 as rank,
        'quality_drop' as kind,
        key as subject,
        finding,
        'Read what went wrong in the sampled runs that people failed.' as next_step,
        'conversations.html#' || failing as link,
        failing_run_ids as run_ids
    from problems
    where is_headline
),

weak_segments as (
    select 8, 'weak_segment', key, finding, 'Read what goes wrong there.', 'conversations.html#' || failing, failing_run_ids
    from problems
    where is_weak_spot
    order by difference, key, dimension, slice
    limit 3
),

unsafe as (
    select
        2,
        'unsafe_trajectory',
        check_name,
        format('The agent broke {} in {} this week.', check_name, counted(count(*), 'run')),
        'See which versions do it, and fix the agent.',
        'report.html#' || having_fact('broke', check_name) || '&' || having_fact('since', current_date - 7),
        arg_max(run_id, (start_time, run_id), 3)
    from trajectory_checks
    where not passed and start_time >= current_date - 7
    group by check_name
),

untested as (
    select
        8,
        'untested_failure',
        mode,
        format('{} is in {}, and no example tests it.', mode, counted(n_runs, 'failed run')),
        'Have a lead correct a few of them.',
        'conversations.html#' || having_fact('mode', mode),
        (select arg_max(run_id, (start_time, run_id), 3) from failures where list_contains(modes, mode))
    from failure_modes
    where n_runs >= 3 and n_examples = 0
)

from falls union all from weak_segments union all from unsafe union all from untested
