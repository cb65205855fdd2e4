-- Macros that put the records that carry their own dates on the timeline.
CREATE TABLE scratch.bmc_clock AS
SELECT capture_id, arg_max(epoch(wall) - epoch(coalesce(started_at, collected_at)), source_id) AS ahead_s
FROM clock_reading
JOIN capture USING (capture_id)
JOIN source USING (capture_id, source_id)
WHERE clock = 'bmc'
GROUP BY capture_id;

CREATE MACRO scratch.placed_records(records) AS TABLE
WITH timed AS (
    SELECT
        record.*,
        CASE
            -- A BMC that has lost the time counts from 1970 or 2000.
            WHEN first_wall IS NULL OR clock = 'bmc' AND year(first_wall) <= 2000 THEN NULL
            WHEN clock = 'utc' THEN epoch(first_wall)
            WHEN clock = 'bmc' AND ahead_s IS NOT NULL THEN epoch(first_wall) - ahead_s
            ELSE local_epoch(first_wall, zone, utc_offset_s)
        END AS first_tick,
        first_tick + coalesce(epoch(last_wall) - epoch(first_wall), 0) AS last_tick,
        CASE
            WHEN first_tick IS NULL THEN 'unknown'
            WHEN clock = 'utc' THEN 'stated'
            WHEN clock = 'bmc' AND ahead_s IS NOT NULL THEN 'anchored'
            ELSE 'inferred'
        END AS time_basis
    FROM query_table(records) AS record
    JOIN capture USING (capture_id)
    LEFT JOIN bmc_clock USING (capture_id)
)
SELECT
    timed.capture_id, source_id, line, kind, title, component, detail, boot, time_basis, first_tick, last_tick,
    coalesce(repeats, 1) AS lines, coalesce(is_change, false) AS is_change, first_wall::VARCHAR AS stamp,
    as_utc(first_tick, time_basis) AS first_at, as_utc(last_tick, time_basis) AS last_at
FROM timed
ASOF JOIN boot_span ON boot_span.capture_id = timed.capture_id AND coalesce(first_tick, 'infinity'::DOUBLE) >= since;

CREATE MACRO scratch.earlier_boots(naming) AS TABLE
SELECT DISTINCT capture_id, boot, false AS latest, false AS placed, false AS from_driver_load, false AS knows_start
FROM query_table(naming)
ANTI JOIN boot USING (capture_id, boot);

CREATE TABLE scratch.derived_event AS FROM dated_event LIMIT 0;
