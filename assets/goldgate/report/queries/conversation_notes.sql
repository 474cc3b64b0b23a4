-- What people and judges said about each of the runs $ids, on the keys that are at issue.
with wanted as (select unnest($ids::text[]) as run_id),

judged as (
    select
        run_id,
        key,
        list({'title': title, 'passes': direction = 'only_judge_passes', 'comment': judge_comment} order by judge) as judges
    from judge_disagreements
    semi join wanted using (run_id)
    join judge_status using (key, judge_version)
    group by all
),

answered as (
    select
        run_id,
        key,
        list_sort(list({'by': reviewer, 'answer': coalesce(label, format('{:g}', score)), 'passes': passes})) as answers
    from answers
    semi join wanted using (run_id)
    group by all
),

at_issue as (
    select
        run_id,
        list_sort(list({
            'key': key,
            'answers': coalesce(answers, []),
            'judges': coalesce(judges, []),
            'final': if(has_final, {'by': final_by, 'answer': coalesce(label, format('{:g}', score)), 'passes': passes}, null)
        })) as keys
    from verdicts
    semi join wanted using (run_id)
    left join answered using (run_id, key)
    left join judged using (run_id, key)
    where not passes or not reviewers_agree or judges is not null
    group by run_id
),

remarks as (
    select run_id, list({'by': author, 'about': about, 'text': text} order by written_at, text) as notes
    from (
        select run_id, author, key as about, note as text, written_at from notes
        union all
        select proposals.run_id, proposed_by, 'proposes ' || replace(kind, '_', ' '), coalesce(correction::text, value), proposed_at
        from proposals
        join feedback using (feedback_id)
        union all
        select run_id, null, check_name, reason, start_time from trajectory_checks where not passed
    )
    semi join wanted using (run_id)
    where text is not null
    group by run_id
)

select run_id, coalesce(is_corrected, false) as is_corrected, coalesce(keys, []) as keys, coalesce(notes, []) as notes
from wanted
left join review_states using (run_id)
left join at_issue using (run_id)
left join remarks using (run_id)
