"""Ratings from files: a second source behind the staging tables."""
