-- title = "Every report of a drive's health, from ATA, SAS, NVMe and smartd, in the same columns"
-- columns_of = ["drive_reading"]
-- [columns]
-- from_smartd = "It comes from smartd's log, and not from reading the drive"
-- passed_line = "The line of `passed`"
-- warning_line = "The line of `critical_warning`"
-- spare_line = "The line of `spare_pct`"
-- used_line = "The line of `used_pct`"
-- attribute_failing = """\
--     An ATA attribute that predicts failure, other than heat, is at its threshold; NULL with no \
--     attributes"""
-- reallocated = "Reallocated sectors, or a SAS drive's grown defects"
-- reallocated_line = "Its line"
-- reserve_score = "The normalised value of the reallocation attribute; lower is worse"
-- pending = "Unreadable sectors that wait to be reallocated"
-- pending_line = "Its line"
-- first_pending = "The first such count in smartd's log"
-- uncorrectable = "Uncorrectable sectors, or media errors"
-- uncorrectable_line = "Its line"
-- crc_errors = "CRC errors on the SATA link"
-- crc_line = "Its line"
-- hot_line = "A line that says that it is too hot"
-- aged_line = "An attribute of old age that is at its threshold"
-- internal_line = "An attribute that counts spin retries or end-to-end errors, if it is not zero"
-- failed_test_line = "A failed self-test that no full test has passed since"
-- hours_since_test = "Power-on hours since its last failed or full self-test"
-- failed_command_line = "smartd's last word that the count of ATA errors rose"
-- error_log_line = "The line of `error_log_entries`, or else the first logged error"
-- logged_medium_line = "The first error of the medium in the drive's own log"
-- logged_crc_line = "The first CRC error in that log"
-- hours_since_crc = "Power-on hours since the last CRC error in that log"
-- only_refusals = "Every NVMe error in that log is a command that the drive does not support"
WITH
-- What an ATA drive's attributes count, and the line of each.
attributes AS (
    SELECT
        capture_id, source_id, drive_line,
        max(raw_value) FILTER (counts = 'reallocated') AS ata_reallocated,
        min(value) FILTER (counts = 'reallocated') AS reserve_score,
        max(raw_value) FILTER (counts = 'pending') AS pending,
        max(raw_value) FILTER (counts = 'uncorrectable') AS ata_uncorrectable,
        max(raw_value) FILTER (counts = 'crc') AS crc_errors,
        100 - min(value) FILTER (counts = 'life_left') AS ata_used_pct,
        min(line) FILTER (counts = 'reallocated') AS ata_reallocated_line,
        min(line) FILTER (counts = 'pending') AS pending_line,
        arg_max(line, (raw_value, line)) FILTER (counts = 'uncorrectable') AS ata_uncorrectable_line,
        min(line) FILTER (counts = 'crc') AS crc_line,
        arg_min(line, (value, line)) FILTER (counts = 'life_left') AS ata_used_line,
        min(line) FILTER (counts = 'heat' AND failing_now) AS hot_line,
        min(line) FILTER (NOT prefail AND failing_now AND threshold > 0 AND counts IS DISTINCT FROM 'heat') AS aged_line,
        -- Some makers pack other figures into these, above the lowest 16 bits.
        min(line) FILTER (counts = 'internal' AND raw_value BETWEEN 1 AND 65535) AS internal_line,
        bool_or(prefail AND failing_now AND counts IS DISTINCT FROM 'heat') AS attribute_failing
    FROM drive_attribute
    GROUP BY capture_id, source_id, drive_line
),
-- The newest self-test that failed, or that passed in full: a short test that passes does not clear a failure.
last_self_test AS (
    SELECT DISTINCT ON (capture_id, source_id, drive_line)
        capture_id, source_id, drive_line, power_on_hours AS test_hours,
        if(status ILIKE '%fail%', line, NULL) AS failed_test_line
    FROM drive_self_test
    WHERE status ILIKE '%fail%' OR regexp_matches(test, '(?i)extended|long') AND regexp_matches(status, '^Completed( without error)?$')
    ORDER BY capture_id, source_id, drive_line, line
),
-- What kinds of error the drive's own log holds.
error_log AS (
    SELECT
        capture_id, source_id, drive_line,
        min(line) FILTER (contains(description, 'ICRC')) AS logged_crc_line,
        max(power_on_hours) FILTER (contains(description, 'ICRC')) AS logged_crc_hours,
        -- NVMe 0x280 to 0x284: a write fault, an unrecovered read, or a failed integrity check.
        min(line) FILTER (regexp_matches(description, '\bUNC\b|(?i)unrecovered') OR nvme_status BETWEEN 640 AND 644)
            AS logged_medium_line,
        -- Invalid opcode, field, namespace or log page.
        bool_and(nvme_status IN (1, 2, 11, 265)) AS only_refusals,
        min(line) AS logged_line
    FROM drive_logged_error
    GROUP BY capture_id, source_id, drive_line
)
SELECT
    capture_id, source_id, component, drive_line AS line, false AS from_smartd,
    coalesce(solid_state, ata_used_pct IS NOT NULL OR NULL) AS solid_state,
    power_on_hours, passed, critical_warning, spare_pct, spare_threshold_pct, error_log_entries,
    attribute_failing, reserve_score, pending, pending_line, crc_errors, crc_line, aged_line, internal_line,
    coalesce(hot_line, lines['too_hot']) AS hot_line,
    failed_test_line, logged_crc_line, logged_medium_line, only_refusals,
    -- A drive's logs keep the hour in 16 bits.
    (power_on_hours - test_hours) % 65536 AS hours_since_test,
    (power_on_hours - logged_crc_hours) % 65536 AS hours_since_crc,
    lines['passed'] AS passed_line, lines['critical_warning'] AS warning_line, lines['spare_pct'] AS spare_line,
    coalesce(lines['error_log_entries'], logged_line) AS error_log_line,
    coalesce(ata_reallocated, grown_defects) AS reallocated,
    coalesce(ata_reallocated_line, lines['grown_defects']) AS reallocated_line,
    coalesce(ata_uncorrectable, media_errors) AS uncorrectable,
    coalesce(ata_uncorrectable_line, lines['media_errors']) AS uncorrectable_line,
    coalesce(used_pct, if(reading.solid_state IS NOT false, ata_used_pct, NULL)) AS used_pct,
    coalesce(lines['used_pct'], ata_used_line) AS used_line
FROM drive_reading AS reading
JOIN (SELECT *, drive_line AS line FROM drive_name) USING (capture_id, source_id, line)
LEFT JOIN attributes USING (capture_id, source_id, drive_line)
LEFT JOIN last_self_test USING (capture_id, source_id, drive_line)
LEFT JOIN error_log USING (capture_id, source_id, drive_line)
UNION ALL BY NAME
SELECT *, true AS from_smartd FROM smartd_report
