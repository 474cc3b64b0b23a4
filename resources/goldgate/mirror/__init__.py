"""Keeps a LangSmith dataset equal to a set of examples: diff, apply, verify, then tag."""
