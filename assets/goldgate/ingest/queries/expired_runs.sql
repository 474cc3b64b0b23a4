-- Runs not worth asking for today. In case a server only seemed to have lost one, it is asked for
-- again when the days since then are a power of two.
with ages as (select id, current_date - observed_at::date as days from raw_expired_runs)

select list(id) from ages where bit_count(days) != 1
