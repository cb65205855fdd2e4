-- Cut each kernel log into segments, one for each boot in it.
-- A window function sorts every column that it is given, so only the needed ones are selected here.
CREATE TABLE scratch.burst_segment AS
WITH dated AS (
    SELECT
        rowid AS burst_id, capture_id, source_id, line, kind, role, listed, boots_ago, first_clock, first_uptime_s,
        uptime_step_s, wall_step_s, if(wall_basis = 'unknown', NULL, first_clock) AS known_clock,
        sign(coalesce(
            first_clock - lag(first_clock) OVER (PARTITION BY capture_id, source_id ORDER BY line),
            uptime_step_s)) AS direction
    FROM dated_burst
    WHERE shows_boots
), log AS (
    SELECT
        capture_id, source_id,
        -- `journalctl -r` prints the newest line first. Falling uptimes alone are more often reboots.
        count(*) FILTER (direction < 0) > 2 * count(*) FILTER (direction > 0) + if(count(first_clock) > 0, 0, 2)
            AS newest_first,
        count(first_uptime_s) = 0 AND count(*) FILTER (role = 'boot') = 0 AS lacks_boot_signs,
        count(*) FILTER (role = 'boot' OR kind = 'driver_load') = 0 AS hides_starts
    FROM dated
    GROUP BY capture_id, source_id
), in_listed_boot AS (
    SELECT burst_id, listed_start
    FROM (FROM dated SEMI JOIN (FROM log WHERE lacks_boot_signs) USING (capture_id, source_id)) AS burst
    ASOF JOIN (SELECT capture_id, first_clock AS listed_start FROM dated WHERE listed AND role = 'boot') AS list
        ON list.capture_id = burst.capture_id AND known_clock >= listed_start
), ordered AS (
    SELECT *, if(newest_first, -line, line) AS place
    FROM dated
    JOIN log USING (capture_id, source_id)
    LEFT JOIN in_listed_boot USING (burst_id)
), stepped AS (
    SELECT
        *,
        if(newest_first, -lag(uptime_step_s) OVER in_order, uptime_step_s) AS uptime_gain,
        if(newest_first, -lag(wall_step_s) OVER in_order, wall_step_s) AS wall_gain,
        lacks_boot_signs AND boots_ago IS NULL AND first_clock IS NOT NULL AND lag(line) OVER in_order IS NOT NULL
            AND listed_start IS DISTINCT FROM lag(listed_start) OVER in_order AS opens_by_list,
        -- The first lines of a boot may each look like its start.
        coalesce(NOT listed AND abs(line - lag(line) OVER in_order) <= 5 AND (
            lag(kind) OVER in_order = 'boot_separator'
            OR lag(kind) OVER in_order = 'edge' AND coalesce(lag(first_uptime_s) OVER in_order, 0) < 1
        ), false) AS just_started
    FROM ordered
    WINDOW in_order AS (PARTITION BY capture_id, source_id ORDER BY place)
), marked AS (
    SELECT
        *,
        kind = 'driver_load' AND lacks_boot_signs AND boots_ago IS NULL AND listed_start IS NULL AS opens_by_load,
        coalesce(role = 'boot' OR CASE
            WHEN wall_gain IS NULL THEN uptime_gain < -5
            -- A suspend or a clock step also moves wall time against uptime, so a rising uptime is a
            -- reboot only in a log that is filtered down to faults.
            ELSE abs(wall_gain - uptime_gain) > 30
                AND (uptime_gain < -5 OR hides_starts AND first_uptime_s < wall_gain)
        END, false) AS opens_by_boot
    FROM stepped
), rebooted AS (
    SELECT
        *,
        -- Uptime falls once for a reboot that a separator has already announced.
        (opens_by_boot OR opens_by_load) AND NOT just_started OR opens_by_list AS opens
    FROM marked
)
SELECT
    burst_id, place, opens_by_boot, opens_by_load,
    -- Sums, since count(*) FILTER over a window takes quadratic time in DuckDB 2.0.
    sum(opens::INTEGER) OVER (PARTITION BY capture_id, source_id ORDER BY place)::BIGINT AS segment
FROM rebooted;

CREATE VIEW scratch.segmented_burst AS
FROM dated_burst JOIN burst_segment ON burst_id = dated_burst.rowid;

-- Messages that two segments both hold, equally often: the same lines, seen through two logs.
CREATE TABLE scratch.shared_message AS
WITH logged AS (
    SELECT
        capture_id, source_id, segment, message,
        bool_or(kind = 'boot') AS is_banner,
        bool_or(role = 'event' AND kind <> 'driver_load') AS is_fault,
        count(*) AS bursts,
        min(first_uptime_s) AS uptime_s,
        min(first_clock) AS clock,
        min(wall_basis) AS wall_basis
    FROM segmented_burst
    WHERE message IS NOT NULL
    GROUP BY ALL
)
SELECT
    capture_id, unplaced.source_id, unplaced.segment, unplaced.uptime_s,
    other.source_id AS other_source_id, other.segment AS other_segment, other.clock, other.wall_basis,
    -- Every boot prints the same start-up lines, so those prove one boot only at the very same uptime.
    -- NULL is for lines that differ in uptime, and for the banner, which is always at 0.
    CASE
        WHEN unplaced.is_banner THEN NULL
        WHEN abs(unplaced.uptime_s - other.uptime_s) < if(unplaced.is_fault, 1, 1e-5) THEN true
        WHEN unplaced.uptime_s + other.uptime_s IS NULL THEN unplaced.is_fault
    END AS shows_same_boot
FROM logged AS unplaced
JOIN logged AS other USING (capture_id, message, bursts)
WHERE unplaced.clock IS NULL AND unplaced.source_id <> other.source_id;
