"""A training job's progress."""
