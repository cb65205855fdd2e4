"""Keep secrets and tenants' content out of a bundle, before a byte leaves the probe's process.

Where a format allows it, a scrub lists what to keep, so that a new field stays out by default.
"""
