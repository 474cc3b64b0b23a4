"""What an agent did on the way to its answer: read from a trace, matched, and checked."""
