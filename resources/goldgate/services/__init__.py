"""Outside services other than LangSmith: chat models, and wherever alerts are sent."""
