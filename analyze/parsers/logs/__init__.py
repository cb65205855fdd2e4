"""Kernel, service and job logs, and lists of boots."""
