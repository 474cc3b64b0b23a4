"""Statistics as plain functions over arrays: no Dagster, no SQL and no I/O.

A figure that the data cannot define is None, never NaN or a flattering default. Intervals are 95%.
"""
