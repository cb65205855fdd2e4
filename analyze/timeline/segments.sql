-- Cut each kernel log into segments, one for each boot in it.
-- A window function sorts every column that it is given, so only the needed ones are selected here.
CREATE TABLE scratch.burst_segment AS
WITH dated AS (
    SELECT
        rowid AS burst_id, capture_id, source_id, log_number, place, kind, role, listed, boots_ago, first_clock, first_uptime_s,
        uptime_step_s, wall_step_s, if(wall_basis = 'unknown', NULL, first_clock) AS known_clock
    FROM dated_burst
    WHERE shows_boots
), log AS (
    SELECT
        capture_id, source_id, log_number,
        count(*) FILTER (role = 'boot') = 0 AS lacks_banners,
        count(first_uptime_s) = 0 AND lacks_banners AS lacks_boot_signs,
        min(place) FILTER (kind = 'driver_load') AS first_load,
        min(place) FILTER (role = 'event') AS first_event
    FROM dated
    GROUP BY capture_id, source_id, log_number
), in_listed_boot AS (
    SELECT burst_id, listed_start
    FROM (FROM dated SEMI JOIN (FROM log WHERE lacks_boot_signs) USING (capture_id, source_id, log_number)) AS burst
    ASOF JOIN (SELECT capture_id, first_clock AS listed_start FROM dated WHERE listed AND role = 'boot') AS list
        ON list.capture_id = burst.capture_id AND known_clock >= listed_start
), stepped AS (
    SELECT
        *,
        lag(place) OVER in_order IS NULL AS starts_log,
        lacks_boot_signs AND boots_ago IS NULL AND first_clock IS NOT NULL
            AND listed_start IS DISTINCT FROM lag(listed_start) OVER in_order AS opens_by_list,
        -- The first lines of a boot may each look like its start.
        coalesce(NOT listed AND place - lag(place) OVER in_order <= 5 AND (
            lag(kind) OVER in_order = 'boot_separator'
            OR lag(role) OVER in_order IS DISTINCT FROM 'boot' AND lag(role) OVER in_order IS DISTINCT FROM 'event' AND coalesce(
                lag(first_uptime_s) OVER in_order < 1, abs(first_clock - lag(first_clock) OVER in_order) < 2,
                lag(kind) OVER in_order = 'edge')
        ), false) AS just_started,
        -- Routine lines just before the log's first event, a load of the driver, are of the same boot.
        (place = first_event AND first_clock - lag(first_clock) OVER in_order < 300) IS true AS just_begun,
        -- The driver has loaded before, and is about to load again as it does at a start.
        lacks_banners AND place > first_load AND
            first_value(if(kind = 'driver_load', first_uptime_s, NULL) IGNORE NULLS) OVER ahead
            BETWEEN first_uptime_s AND 300 AS loads_again
    FROM dated
    JOIN log USING (capture_id, source_id, log_number)
    LEFT JOIN in_listed_boot USING (burst_id)
    WINDOW
        in_order AS (PARTITION BY capture_id, source_id, log_number ORDER BY place),
        ahead AS (in_order ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
), marked AS (
    SELECT
        *,
        kind = 'driver_load' AND lacks_boot_signs AND boots_ago IS NULL AND listed_start IS NULL AS opens_by_load,
        coalesce(role = 'boot' OR NOT starts_log AND CASE
            WHEN wall_step_s IS NULL THEN uptime_step_s < if(loads_again, -0.01, -5)
            -- A suspend or a clock step also moves wall time against uptime. So a rising uptime is a reboot
            -- only in a log that is filtered down to faults, or to the driver's lines.
            ELSE abs(wall_step_s - uptime_step_s) > 30 AND (
                uptime_step_s < -5
                OR first_uptime_s < wall_step_s AND (lacks_banners AND first_load IS NULL OR loads_again))
        END, false) AS opens_by_boot
    FROM stepped
), rebooted AS (
    SELECT
        *,
        -- Uptime falls once for a reboot that a separator has already announced.
        starts_log OR opens_by_list OR (opens_by_boot OR opens_by_load AND NOT just_begun) AND NOT just_started AS opens
    FROM marked
)
SELECT
    burst_id, opens_by_boot, opens_by_load,
    -- Sums, since count(*) FILTER over a window takes quadratic time in DuckDB 2.0.
    sum(opens::INTEGER) OVER (PARTITION BY capture_id, source_id ORDER BY log_number, place)::BIGINT AS segment
FROM rebooted;

CREATE VIEW scratch.segmented_burst AS
FROM dated_burst JOIN burst_segment ON burst_id = dated_burst.rowid;

-- Messages that two segments of different logs both hold: the same lines, seen through two logs.
CREATE TABLE scratch.shared_message AS
WITH logged AS (
    SELECT
        capture_id, source_id, log_number, segment, message,
        bool_or(kind = 'boot') AS is_banner,
        bool_or(role = 'event' AND kind <> 'driver_load') AS is_fault,
        count(*) AS bursts,
        list(first_uptime_s ORDER BY place) AS uptimes,
        list(last_uptime_s) AS last_uptimes,
        list(first_clock ORDER BY place) AS clocks,
        min(first_clock) IS NULL AS is_undated,
        min(wall_basis) AS wall_basis
    FROM segmented_burst
    SEMI JOIN (FROM segmented_burst WHERE first_clock IS NULL AND message IS NOT NULL) USING (capture_id, message)
    SEMI JOIN (
        SELECT capture_id FROM segmented_burst GROUP BY capture_id HAVING min((source_id, log_number)) < max((source_id, log_number))
    ) USING (capture_id)
    GROUP BY capture_id, source_id, log_number, segment, message
), paired AS (
    SELECT
        capture_id, own.source_id, own.segment, own.is_banner, own.is_fault, own.uptimes,
        other.source_id AS other_source_id, other.segment AS other_segment, other.wall_basis,
        other.uptimes AS other_uptimes, other.clocks,
        list_has_any(own.uptimes || own.last_uptimes, other.uptimes || other.last_uptimes) AS shares_uptime,
        own.bursts = other.bursts AS equally_often,
        -- One log may lack some repeats: the oldest if it has wrapped or been rotated, the newest if it was saved earlier.
        -- The gaps between the repeats show which.
        least(own.bursts, other.bursts) AS common,
        coalesce(other.uptimes[1], other.clocks[1]) AS other_first,
        abs(own.uptimes[common] - own.uptimes[1] - coalesce(other.uptimes[common], other.clocks[common]) + other_first)
            AS head_misfit_s,
        coalesce(other.uptimes[-1], other.clocks[-1]) AS other_last,
        abs(own.uptimes[-1] - own.uptimes[-common] - other_last + coalesce(other.uptimes[-common], other.clocks[-common]))
            AS tail_misfit_s,
        if(head_misfit_s < tail_misfit_s - 2, 1, -common) AS first_common
    FROM (FROM logged WHERE is_undated) AS own
    -- The first copies of a line stand for the rest, whose pairs could be millions.
    JOIN (
        FROM logged
        QUALIFY NOT is_undated OR row_number() OVER (
            PARTITION BY capture_id, message, uptimes[1], is_undated ORDER BY source_id, segment) <= 20
    ) AS other USING (capture_id, message)
    WHERE (own.source_id, own.log_number) <> (other.source_id, other.log_number)
), matched AS (
    SELECT
        capture_id, source_id, segment, other_source_id, other_segment, wall_basis, equally_often,
        coalesce(other_uptimes[first_common], uptimes[first_common]) AS uptime_s, clocks[first_common] AS clock,
        -- Every boot prints the same start-up lines, so those prove one boot only at the very same uptime.
        -- NULL is for lines that differ in uptime, and for the banner, which is always at 0.
        CASE
            WHEN is_banner THEN NULL
            WHEN abs(uptimes[first_common] - other_uptimes[first_common]) < if(is_fault, 1, 1e-5)
                OR is_fault AND shares_uptime THEN true
            WHEN uptimes[1] + other_uptimes[1] IS NULL
                THEN is_fault AND (equally_often OR coalesce(least(head_misfit_s, tail_misfit_s), 0) < 60)
        END AS shows_same_boot
    FROM paired
)
SELECT * EXCLUDE (equally_often) REPLACE (
    -- A message that both hold equally often dates the uptimes more surely.
    if(equally_often OR shows_same_boot AND NOT bool_or(equally_often) OVER same_pair, clock, NULL) AS clock)
FROM matched
WINDOW same_pair AS (PARTITION BY capture_id, source_id, segment, other_source_id, other_segment);
