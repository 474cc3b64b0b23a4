"""Everything that talks to LangSmith."""
