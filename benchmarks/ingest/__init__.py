"""Ingest beside the SDK's iterators and dlt: `python -m benchmarks.ingest --help`."""
