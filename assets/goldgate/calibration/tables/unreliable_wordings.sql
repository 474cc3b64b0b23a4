/*
kind = "view"
about = "One row per key and wording under which reviewers agree no more than luck would have them."
*/
select key, wording
from (from reviewer_agreement union all by name from reviewer_agreement_wordings where not is_current)
where n_items >= 50 and alpha_high < setting('min_reliability')::double and pass_share between 0.1 and 0.9
