-- title = "Where a part that needs hands sits; a GPU's slot only if it is unambiguous"
WITH placed AS (
    SELECT
        capture_id, finding_id, own.parent,
        if(component LIKE 'pci/%', coalesce(own.slot, port.slot), part_place.slot) AS slot_name
    FROM finding
    LEFT JOIN part_place USING (capture_id, component)
    LEFT JOIN pci_function AS own USING (capture_id, component)
    LEFT JOIN (SELECT capture_id, address AS parent, slot FROM pci_function) AS port USING (capture_id, parent)
    WHERE counted
        AND (verdict IN ('replace', 'repair') OR verdict = 'inconclusive' AND is_listed(rule, 'pcie/* driver/*'))
)
SELECT DISTINCT
    capture_id, finding_id, 'Where it sits' AS heading, 0 AS position,
    concat(if(slot_name ILIKE '%slot%', '', 'Slot '), slot_name, ', below port ' || parent) AS text
FROM placed
WHERE slot_name IS NOT NULL
