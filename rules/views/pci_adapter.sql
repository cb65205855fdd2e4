-- title = "The links of fast network adapters, NVMe drives and the switches above GPUs, beside their ports"
-- thresholds.fast_adapter_lanes = 8
-- columns_of = ["pci_function"]
-- [columns]
-- in_guest = "The port above it is a hypervisor's"
-- slot_width = "Lanes that the port supports; NULL in a guest"
-- slot_gen = "The highest PCIe generation that the port supports"
-- slot_source_id = "The source that gives the port's width"
-- slot_line = "Its line there"
-- expected_width = "The lesser of its own lanes and the slot's"
-- expected_gen = "The lesser of its own generation and the slot's"
-- is_network = "It is a network adapter with many lanes"
-- is_drive = "It is an NVMe drive"
-- is_gpu_switch = "It is the upstream port of a switch above a GPU"
SELECT
    own.capture_id, own.component, own.source_id, own.lines, own.name,
    own.width, own.max_width, own.gen, own.max_gen,
    coalesce(port.emulated, false) AS in_guest,
    if(in_guest, NULL, port.max_width) AS slot_width,
    port.max_gen AS slot_gen, port.source_id AS slot_source_id, port.lines['max_width'] AS slot_line,
    least(own.max_width, slot_width) AS expected_width,
    least(own.max_gen, slot_gen) AS expected_gen,
    regexp_matches(own.class_name, 'Ethernet|Infiniband|Network|\b020[07]\b') AND own.max_width >= $fast_adapter_lanes
        AS is_network,
    regexp_matches(own.class_name, 'Non-Volatile|\b0108\b') AS is_drive,
    own.port_type = 'Upstream' AND (own.capture_id, own.address) IN (SELECT (capture_id, ancestor) FROM pci_ancestor)
        AS is_gpu_switch
FROM pci_function AS own
LEFT JOIN pci_function AS port ON (port.capture_id, port.address) = (own.capture_id, own.parent)
WHERE own.width > 0 AND own.address LIKE '%:00.0' AND (is_network OR is_drive OR is_gpu_switch)
