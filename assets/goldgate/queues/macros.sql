create macro needs_lead(hold_reason) as
    hold_reason in ('disputed', 'needs_correction', 'unsafe_trajectory', 'conflicting_reference');

-- Goldgate sends only what it has made room for, or what a lead must settle. That is never a flood.
create macro is_sent_by_goldgate(source) as starts_with(source, 'goldgate ');
