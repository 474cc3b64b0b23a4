select key, is_expected, cause, next_step from unmeasured_judges order by key
