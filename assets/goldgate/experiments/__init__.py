"""The regression gate: runs the app on examples with replayed tools, and compares the results."""
