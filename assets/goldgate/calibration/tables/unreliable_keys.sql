/*
kind = "view"
about = "One row per key on which reviewers agree no more than luck would have them."
*/
select key
from reviewer_agreement
where n_items >= 50 and alpha_high < setting('min_reliability')::double and pass_share between 0.1 and 0.9
