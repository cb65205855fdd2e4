-- title = "A GPU's PCIe link has had errors at some time"
-- verdict = "watch"
-- severity = "info"
-- confidence = "possible"
-- applies_to = "gpu"
-- needs = ["pcie_status.bits"]
-- why = """\
--     These status bits stay set until they are cleared, so they give neither a date nor a \
--     rate."""
-- action = "Compare the error counters before and after a job."
-- commands = ["grep -H TOTAL /sys/bus/pci/devices/*/aer_dev_*"]
-- overturned_by = "The counters stay still under load."
-- references = [
--     "torvalds/linux: Documentation/PCI/pcieaer-howto.rst",
--     "torvalds/linux: drivers/pci/pcie/aer.c",
--     "man 8 lspci",
-- ]
SELECT
    capture_id, component, source_id, line,
    'Its link''s status bits record: ' || array_to_string(
        list_sort(list_distinct(list(meaning) OVER (PARTITION BY capture_id, component))), ', ') AS summary
FROM pcie_status
WHERE significant
