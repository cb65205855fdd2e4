-- title = "Each host's versions, with the hardware among which they should agree"
-- thresholds.least_hosts = 3
-- [columns]
-- host = "The host"
-- what = "Kernel, GPU driver, VBIOS, BIOS or Drive firmware"
-- version = "The version"
-- among = "The hardware on which it should be the same"
-- hosts = "How many hosts with that hardware state a version"
-- agreeing = "How many of them have this one"
WITH
-- Each version on each host, with the group in which to compare it.
stated AS (
    SELECT host, capture_id, 'Kernel' AS what, hardware AS among, kernel AS version
    FROM fleet_machine WHERE gpu_model IS NOT NULL
    UNION
    SELECT host, capture_id, 'GPU driver', hardware, driver_version
    FROM fleet_machine JOIN fleet_part USING (capture_id) WHERE in_inventory AND gpu_model IS NOT NULL
    UNION
    SELECT
        host, capture_id, CASE kind WHEN 'gpu' THEN 'VBIOS' WHEN 'host' THEN 'BIOS' ELSE 'Drive firmware' END,
        model || coalesce(' (' || if(kind = 'gpu', part_number, NULL) || ')', ''), firmware
    FROM fleet_machine JOIN fleet_part USING (capture_id) WHERE in_inventory AND kind IN ('gpu', 'host', 'drive')
)
SELECT
    *, count(DISTINCT host) OVER (PARTITION BY what, among) AS hosts,
    count(*) OVER (PARTITION BY what, among, version) AS agreeing
FROM stated
WHERE version IS NOT NULL AND among IS NOT NULL
QUALIFY hosts >= $least_hosts
