"""The LLM judge: what it learns from, what it is tested on, and when a new version goes live."""
