-- title = "PCIe error bits that start-up leaves behind"
-- verdict = "benign"
-- severity = "info"
-- confidence = "likely"
-- applies_to = "gpu"
-- needs = ["pcie_status.bits"]
-- advice = true
-- why = """\
--     Link training sets the receiver-error bit, and a bit that every GPU shows comes from the \
--     platform. Such bits stay set until they are cleared."""
-- action = "Nothing."
-- commands = ["grep -H TOTAL /sys/bus/pci/devices/*/aer_dev_*"]
-- overturned_by = "The error counters grow under load."
-- references = [
--     "torvalds/linux: Documentation/PCI/pcieaer-howto.rst",
--     "torvalds/linux: drivers/pci/pcie/aer.c",
--     "man 8 lspci",
-- ]
SELECT
    capture_id, 'host' AS component, source_id, line,
    format('Undated status bits ({}) are set on {} of {} GPU links',
        array_to_string(list_sort(list_distinct(list(name) OVER host)), ', '), count(DISTINCT component) OVER host, links)
        AS summary
FROM pcie_status
WHERE name IS NOT NULL AND NOT significant
WINDOW host AS (PARTITION BY capture_id)
