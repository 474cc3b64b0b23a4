"""From LangSmith into the lake, and the tables that only tidy what was read."""
