select
    agreement.*,
    (select count(*) from verdicts where key = agreement.key and not reviewers_agree) as n_split,
    (select max(answered_at) from answers where key = agreement.key) as last_answered_at,
    (select list(reading order by wording) from reviewer_agreement_wordings where key = agreement.key and not is_current)
        as earlier_wordings
from reviewer_agreement as agreement
order by verdict != 'unclear_rubric', alpha nulls last, key
