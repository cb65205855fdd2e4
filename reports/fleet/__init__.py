"""What `analyze fleet` writes."""
