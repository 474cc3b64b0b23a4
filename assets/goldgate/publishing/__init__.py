"""The files that people open: the warehouse."""
