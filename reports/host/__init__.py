"""The HTML report on one host."""
