"""The host's hardware, packages, services and load, and the operator's facts."""
