/*
kind = "view"
about = "What needs attention in the judges that score today. Each problem gets the one step that is next."
*/
-- A key has one scale for all its judges, so turning that round is no cure unless all are reversed.
with present as (
    select * replace (
        if(verdict = 'reversed' and not bool_and(verdict = 'reversed') over (partition by key), 'unreliable', verdict) as verdict
    )
    from judge_status
    where is_current
),

live as (select prompt, judge_version as live_commit from judge_prompt_versions where live_until is null),

last_trials as (
    select
        prompt,
        tried_at,
        verdict as outcome,
        verdict = 'promote' and promoted_at is null and candidate_commit is not null as can_go_live
    from (select distinct on (prompt) * from judge_history order by prompt, tried_at desc)
    left join live using (prompt)
    where coalesce(production_commit = live_commit, true)
),

remedies as (
    select
        key,
        prompt,
        coalesce(can_go_live, false) as can_go_live,
        -- A new trial on much the same labels would only spend the error budget.
        coalesce(tried_at >= current_date - 7 and outcome != 'promote', false) as has_just_lost,
        live_commit is not null and setting('judge.model.name') is not null as can_refresh,
        if(setting('write')::boolean, '', ' It needs `write: true` in the policy.') as proviso,
        'goldgate judge promote --prompt ' || shell_word(prompt) as promote
    from judge_keys
    left join live using (prompt)
    left join last_trials using (prompt)
),

failing as (
    select
        if(verdict = 'drifting', 3, 7) as rank,
        if(verdict = 'drifting', 'judge_drift', 'unreliable_judge') as kind,
        judge as subject,
        list(key order by key) as rubric_keys,
        if(
            verdict = 'drifting',
            arg_min(reading, key) || coalesce(' It has also drifted on ' || listed(rubric_keys[2:]) || '.', ''),
            format('{} does not track the reviewers on {}.', min(title), listed(rubric_keys))
        ) as finding,
        case
            when can_go_live then 'A candidate has beaten it in a trial. Put that live.' || proviso
            when has_just_lost then 'No candidate beat it in this week''s trial. Read its mistakes, and reword its prompt.'
            when can_refresh then 'Try a candidate that has learned from its mistakes.'
            else 'Read its mistakes, and reword its prompt.'
                || if(exists (from raw_projects), ' Goldgate can try if the policy names that and a `judge.model`.', '')
        end as next_step,
        case
            when can_go_live then promote
            when can_refresh and not has_just_lost then 'goldgate judge refresh --prompt ' || shell_word(prompt)
        end as command,
        'conversations.html#'
            || concat_ws('&', having_fact('misjudged', arg_min(judged, key)), having_fact('since', arg_min_null(since, key)))
            as link,
        prompt
    from present
    left join remedies using (key)
    where verdict in ('drifting', 'unreliable')
    group by judge, verdict, prompt, can_go_live, has_just_lost, can_refresh, proviso, promote
),

promotable as (
    select distinct
        8,
        'judge_candidate',
        prompt,
        null,
        format('A candidate judge beat the live {} in its trial.', prompt),
        'Put it live.' || proviso,
        promote,
        null
    from remedies
    anti join failing using (prompt)
    where can_go_live
),

reversed as (
    select
        7,
        'reversed_judge',
        judge,
        [key],
        reading,
        format('Set `min: {:g}, max: {:g}` under this key''s `judge` in the policy, and run again.', judge_max, judge_min),
        'goldgate run',
        null
    from present
    join rubric using (key)
    where verdict = 'reversed'
),

-- One leaning often shows in several slices, as when a category's replies are short. The surest is told.
biased as (
    select
        7,
        'judge_bias',
        judge,
        [key],
        format(
            '{} is too kind on {} {}.',
            title, key, if(dimension = 'output_length', format('to {} outputs', slice), format('in {} {}', dimension.replace('_', ' '), slice))
        ) || if(
            slices.tnr < overall.tnr,
            format(' It catches {:.0f}% of the failures there, against {:.0f}% overall.', 100 * slices.tnr, 100 * overall.tnr),
            ''
        ),
        'Read what it passes wrongly, and add that to its prompt. Until then, go by reviewers there.',
        null,
        'conversations.html#' || concat_ws(
            '&', having_fact('missed', judged), if(dimension in ('output_length', 'producing_model'), null, having_slice(dimension, slice))
        )
    from judge_slices as slices
    join present using (key, judge_version)
    join judge_agreement as overall using (key, judge_version)
    -- A judge that is failing everywhere has its step already.
    where slices.verdict = 'favoured' and slice != 'unknown' and present.verdict not in ('drifting', 'unreliable', 'reversed')
    qualify row_number() over (partition by key, judge_version order by favour_low desc, dimension, slice) = 1
),

unmeasured as (
    select
        7,
        'unmeasured_judge',
        null,
        list(key order by key),
        format('No judge is measured on {}. {}', listed(list(key order by key)), cause),
        next_step,
        'goldgate doctor',
        null
    from unmeasured_judges
    where is_expected and exists (from runs)
    group by cause, next_step
)

select * exclude (prompt) from failing
union all from promotable
union all from reversed
union all from biased
union all from unmeasured
