-- title = "The PCI bridges above each GPU"
-- [columns]
-- component = "The GPU"
-- ancestor = "The bridge's address"
-- depth = "1 for the GPU's parent port, 2 for the bridge above that, and so on"
-- is_switch = "It is a port of a PCIe switch, and no root port or hypervisor's port"
WITH RECURSIVE above AS (
    SELECT capture_id, component, parent AS ancestor, 1 AS depth
    FROM pci_function
    WHERE is_gpu AND parent IS NOT NULL
    UNION ALL
    SELECT above.capture_id, above.component, parent, depth + 1
    FROM above
    JOIN pci_function AS bridge ON (bridge.capture_id, bridge.address) = (above.capture_id, ancestor)
    WHERE parent IS NOT NULL
)
SELECT above.*, coalesce(port_type <> 'Root', parent IS NOT NULL) AND NOT emulated AS is_switch
FROM above
JOIN pci_function AS bridge ON (bridge.capture_id, bridge.address) = (above.capture_id, ancestor)
