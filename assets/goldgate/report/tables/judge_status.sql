/*
kind = "public"
about = "One row per rubric key and judge that has scored it or has just gone live: where it stands today."
key = ["key", "judge_version"]
preview = "select key, judge, verdict, is_drifting, since from this where is_current order by key, judge"

[columns]
key = ["text", "The rubric key."]
judge_version = ["text", "As in judge_agreement."]
judge = ["text", "The name that people know it by."]
title = ["text", "That name as the subject of a sentence."]
judged = ["text", "The key and the name, as the pages' filters give them."]
is_current = ["boolean", "False once another judge has taken over."]
verdict = ["text", "unmeasured, reversed, drifting, or as in judge_agreement. For a replaced judge, as it last stood."]
drifts = ["text[]", "What has moved: agreement, harshness or leniency."]
is_drifting = ["boolean", "Whether anything has."]
since = ["date", "When its drift began."]
replaced_by = ["text", "The judge that took over."]
replaced_on = ["date", "When."]
reading = ["text", "The row in plain words."]

[checks.agreement_holds]
about = "Each judge agrees with reviewers as well as it did at first."
advice = "`goldgate status` says since when, and gives the step that is next."
failing = "select key || ' ' || judge from this where is_current and list_contains(drifts, 'agreement')"
blocking = false

[checks.no_growing_harshness]
about = "Measured against reviewers, each judge is no harsher than it was at first."
advice = "`goldgate status` says since when, and gives the step that is next."
failing = "select key || ' ' || judge from this where is_current and list_contains(drifts, 'harshness')"
blocking = false

[checks.no_growing_leniency]
about = "Measured against reviewers, each judge is no more lenient than it was at first."
advice = "`goldgate status` says since when, and gives the step that is next."
failing = "select key || ' ' || judge from this where is_current and list_contains(drifts, 'leniency')"
blocking = false
*/
with scored as (
    select key, judge_version, min(scored_at) as first_at, max(scored_at) as last_at from judge_scores group by all
),

periods as (select unnest(keys) as key, judge_version, live_from, live_until from judge_prompt_versions),

-- A score may give its version any name, so it is the time that shows a commit not to have scored yet.
just_live as (
    select key, judge_version, live_from as first_at, live_from as last_at
    from periods as live
    join (select key, max(last_at) as scored_until from scored group by key) using (key)
    where live_until is null
        and live_from > scored_until
        and judge_version is distinct from (
            select max(judge_version) from periods
            where key = live.key and live_from <= scored_until and live_until > scored_until
        )
        and (
            exists (from periods where key = live.key and live_from <= scored_until)
            or judge_version in (select candidate_commit from judge_history where promoted_at is not null)
        )
),

versions as (
    select
        key,
        judge_version,
        coalesce(any_value(judge), judge_version) as judge,
        max(first_at) as first_at,
        max(last_at) as last_at
    from (from scored union all from just_live)
    left join judge_names using (key, judge_version)
    group by key, judge_version
),

-- Two judges may score side by side. One is replaced when it stops and the other goes on.
successors as (
    select
        old.key,
        old.judge_version,
        arg_min(new.judge, (new.first_at < old.first_at, new.first_at, new.judge)) as replaced_by,
        greatest(min(new.first_at) filter (new.first_at > old.first_at), old.last_at)::date as replaced_on
    from versions as old
    join versions as new
        on new.key = old.key and (new.first_at > old.last_at or new.last_at > old.last_at + interval 2 days)
    group by old.key, old.judge_version, old.last_at
),

states as (
    select
        key,
        judge_version,
        judge,
        replaced_by is null as is_current,
        coalesce(present.drifts, []) as drifts,
        coalesce(len(present.drifts) > 0, false) as is_drifting,
        judge_standing(n_items, looks_reversed, is_drifting, agreement.verdict) as standing,
        if(is_drifting, coalesce(recent_since, present.since), null) as since,
        replaced_by,
        replaced_on,
        first_at,
        recent_caught,
        recent_failures,
        array_to_string([
            case drift when 'agreement' then 'agrees less with reviewers' when 'leniency' then 'is more lenient' else 'is harsher' end
            for drift in present.drifts
        ], ' and ') as changes
    from versions
    left join successors using (key, judge_version)
    left join judge_agreement as agreement using (key, judge_version)
    left join judge_present as present using (key, judge_version)
)

select
    *,
    standing as verdict,
    -- Scores need not say which judge gave them.
    if(judge = 'unknown', 'The judge', 'Judge ' || judge) as title,
    if(judge = 'unknown', key, key || ' by ' || judge) as judged,
    title || ' ' || case
        when not is_current then format(
            '{}was replaced by {} on {}.',
            if(is_drifting, format('drifted from {}, and ', day_name(since)), ''), replaced_by, day_name(replaced_on)
        )
        when standing = 'drifting' then
            format('has drifted on {} since {}: it {}.', key, day_name(since), changes)
            || coalesce(format(' Since then it has caught {} of {}.', recent_caught, counted(nullif(recent_failures, 0), 'failure')), '')
        when standing = 'unmeasured' then format('is not measured yet on {}: no sampled run has both its score and a review.', key)
        when standing = 'reversed' then format('looks reversed on {}: it fails what reviewers pass.', key)
        when standing = 'unreliable' then format('does not track the reviewers on {}.', key)
        when standing = 'reliable' then format('tracks the reviewers on {}.', key)
        when standing = 'unclear_rubric' then format('cannot be measured on {}, as reviewers agree too little.', key)
        else format('has no verdict on {} yet: more sampled reviews are needed.', key)
    end as reading
from states
order by key, first_at desc, judge_version
