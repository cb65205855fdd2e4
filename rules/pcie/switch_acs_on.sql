-- title = "ACS sends peer-to-peer traffic through the CPU"
-- verdict = "configuration"
-- severity = "info"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["lspci"]
-- advice = true
-- why = """\
--     With redirection on, a switch passes GPU-to-GPU and GPU-to-adapter traffic up to the \
--     root complex. That slows it, and can hang NCCL."""
-- action = """\
--     On bare metal, turn ACS off in the BIOS, or with setpci at each boot. Hosts of virtual \
--     machines need it on."""
-- commands = ["sudo lspci -vvv | grep ACSCtl"]
-- overturned_by = "The host passes devices to virtual machines, or its vendor asks for ACS."
-- references = ["https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html"]
WITH redirecting AS (
    SELECT DISTINCT capture_id, address, source_id, lines['acs_controls'] AS line
    FROM pci_function
    SEMI JOIN (SELECT capture_id, ancestor AS address FROM pci_ancestor WHERE is_switch) USING (capture_id, address)
    ANTI JOIN (FROM pci_function WHERE emulated AND secondary_bus IS NOT NULL OR driver = 'vfio-pci') USING (capture_id)
    WHERE list_has_any(acs_controls, ['ReqRedir', 'CmpltRedir'])
        AND capture_id IN (SELECT capture_id FROM pci_function GROUP BY ALL HAVING sum(is_gpu::INTEGER) > 1)
)
SELECT
    capture_id, 'host' AS component, source_id, line,
    format('ACS redirection is on in {} of the switch ports above the GPUs', count(*) OVER (PARTITION BY capture_id)) AS summary
FROM redirecting
UNION ALL BY NAME
-- In grepped lspci output, nothing says which ports have ACS on.
SELECT
    capture_id, 'host' AS component, source_id, lines['acs_controls'] AS line, 'possible' AS confidence,
    format('ACS redirection is on in {} of the ports listed', count(*) OVER (PARTITION BY capture_id)) AS summary
FROM pci_device
ANTI JOIN redirecting USING (capture_id)
WHERE name IS NULL AND list_has_any(acs_controls, ['ReqRedir', 'CmpltRedir'])
