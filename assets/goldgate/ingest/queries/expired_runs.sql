-- Expired runs to skip today. Each is tried again after 1, 2, 4, 8... days, in case the server was wrong.
with ages as (select id, current_date - observed_at::date as days from raw_expired_runs)

select list(id) from ages where bit_count(days) != 1
