"""The regression dataset: what the gate lets through, and keeping LangSmith's copy equal to it."""
