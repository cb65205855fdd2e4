"""The BMC's event log, sensors and inventory."""
