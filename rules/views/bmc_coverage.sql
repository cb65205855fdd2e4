-- title = "Whether the BMC's log or sensors were read, and not only its inventory"
-- [columns]
-- log = "True if its event log was read, even an empty one; else NULL"
-- log_or_sensors = "Always true: a capture with neither has no row"
SELECT
    capture_id, 'host' AS component, bool_or(is_log) OR NULL AS log, true AS log_or_sensors
FROM (
    SELECT capture_id, NOT live AS is_log FROM bmc_record
    UNION SELECT capture_id, false FROM bmc_sensor
    UNION SELECT capture_id, true FROM bmc_detail WHERE name = 'Entries' AND value = '0')
GROUP BY capture_id
