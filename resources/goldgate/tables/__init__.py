"""Table declarations, and the DuckDB session that builds them from the lake."""
