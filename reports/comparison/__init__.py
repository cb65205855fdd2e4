"""What `analyze compare` writes."""
