"""Runs a backfill on two Celery workers, kills one, and compares the result with one machine."""
