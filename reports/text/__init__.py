"""JSON, CSV, ticket text and the terminal's summary."""
