"""Corrected pass rates, their changes, and why runs fail."""
