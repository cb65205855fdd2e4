"""Ethernet and InfiniBand tools, and probes of a path."""
