"""The DuckDB connection, and Arrow batches into it."""
