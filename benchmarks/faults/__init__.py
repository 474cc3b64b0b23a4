"""The whole loop under seeded faults, beside a clean run: `python -m benchmarks.faults --help`."""
