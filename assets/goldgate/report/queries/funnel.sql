with steps as (
    select 0 as position, 'Queued' as label, count(*) as value, null as meaning from review_states
    union all
    select position, hold_reason, n_runs, meaning || ' ' || next_step from hold_reasons where n_runs > 0
    union all
    select 99, 'Exported', count(*), null from examples
)

select label, value, meaning, meaning is not null as is_loss from steps order by position
