"""SMART, NVMe and RAID tools."""
