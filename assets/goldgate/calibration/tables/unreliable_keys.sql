/*
kind = "view"
about = "One row per key whose current wording is unreliable."
*/
select key from unreliable_wordings semi join (from wordings where is_current) using (key, wording)
