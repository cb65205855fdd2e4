-- title = "Each GPU's latest reading of its state in the NVLink fabric"
-- columns_of = ["gpu_state"]
-- [columns]
-- joined = "Its registration with the fabric has completed, with no error"
SELECT
    capture_id, component, source_id, lines, COLUMNS('^fabric_'),
    fabric_state = 'Completed' AND coalesce(fabric_status, 'Success') = 'Success' AS joined
FROM gpu_state
WHERE coalesce(fabric_state, fabric_health) IS NOT NULL
-- Lines that name no GPU may be about several.
QUALIFY component = 'unidentified-gpu'
    OR row_number() OVER (PARTITION BY capture_id, component ORDER BY clock DESC NULLS LAST, feed, nth DESC) = 1
