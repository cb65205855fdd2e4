"""CSVs that people keep in spreadsheets."""
