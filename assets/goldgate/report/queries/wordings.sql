select key, wording, reading from reviewer_agreement_wordings where not is_current order by key, wording
