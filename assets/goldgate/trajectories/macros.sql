create macro has_invariants() as json_array_length(setting('trajectories.invariants')) > 0;
