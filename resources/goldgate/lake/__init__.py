"""The lake: every version of every record read from LangSmith, in append-only Delta tables."""
