-- title = "Each physical block device's typical latency and queue while it was in use"
-- [columns]
-- line = "Its slowest sample"
-- drive = "The drive's component"
-- samples = "How many samples show it in use, not counting averages since boot"
-- wait_ms = "Median time for a request"
-- queue = "Median queue length"
-- busy_pct = "Median share of the time that it was busy"
-- is_flash = "It is an NVMe drive or an SSD"
-- is_physical = "Its SMART data counts errors, so it is not a virtual disk"
-- has_errors = "It has bad sectors or uncorrectable errors"
-- has_unreadable = "It has pending sectors, or logged a medium error in this boot"
WITH
-- The running totals in /proc/diskstats.
counter AS (
    SELECT
        capture_id, source_id, line, sampled_at, cell[3] AS device, epoch(sampled_at) AS seconds,
        try_cast(cell[4] AS DOUBLE) + try_cast(cell[8] AS DOUBLE) AS requests,
        try_cast(cell[7] AS DOUBLE) + try_cast(cell[11] AS DOUBLE) AS waited_ms,
        try_cast(cell[13] AS DOUBLE) AS busy_ms, try_cast(cell[14] AS DOUBLE) AS queued_ms
    FROM (SELECT *, regexp_split_to_array(text, '\s+') AS cell FROM file_line WHERE path = '/proc/diskstats')
),
-- Their increase since the previous sample, or since boot for the first.
increase AS (
    SELECT
        capture_id, source_id, line, device, nullif(seconds - lag(seconds) OVER rounds, 0) AS span_s,
        COLUMNS('^requests$|_ms$') - coalesce(lag(COLUMNS('^requests$|_ms$')) OVER rounds, 0)
    FROM counter
    WINDOW rounds AS (PARTITION BY capture_id, source_id, device ORDER BY line)
),
-- Each device's rates, from those totals and from iostat or sar.
sample AS (
    SELECT
        capture_id, source_id, line, device, span_s IS NULL AS averaged,
        requests / coalesce(span_s, nullif(uptime_s, 0)) AS iops,
        waited_ms / nullif(requests, 0) AS wait_ms,
        queued_ms / coalesce(span_s * 1000, nullif(busy_ms, 0)) AS queue,
        busy_ms / coalesce(span_s, nullif(uptime_s, 0)) / 10 AS busy_pct
    FROM increase
    JOIN capture USING (capture_id)
    WHERE requests >= 0
    UNION ALL BY NAME
    FROM disk_sample
),
-- The samples of whole drives. An average since boot is used only where there is nothing else.
drive_sample AS (
    SELECT *, regexp_replace(device, '^(nvme\d+)(c\d+)?n\d+$', '\1') AS name, wait_ms > 0 AND coalesce(iops >= 1, true) AS in_use
    FROM sample
    -- Partitions, volumes and arrays only repeat their drives' figures.
    WHERE regexp_matches(device, '^(nvme\d+(c\d+)?n\d+|([svh]|xv)d[a-z]+|dev(8|6[5-9]|202|259)-\d+)$')
        AND coalesce(wait_ms, queue, busy_pct) IS NOT NULL
    QUALIFY NOT averaged OR bool_and(averaged) OVER (PARTITION BY capture_id, device)
),
-- Each drive's medians while in use, and its worst sample.
typical AS (
    SELECT
        capture_id, name, count(*) FILTER (in_use AND NOT averaged) AS samples,
        quantile_disc(COLUMNS(['wait_ms', 'queue', 'busy_pct']), 0.5) FILTER (in_use),
        arg_max({'source_id': source_id, 'line': line}, (in_use, wait_ms, source_id, line)) AS worst
    FROM drive_sample
    GROUP BY capture_id, name
)
SELECT
    typical.capture_id, 'host' AS component, coalesce(drive.component, 'drive/' || name) AS drive,
    samples, wait_ms, queue, busy_pct, worst.source_id, worst.line,
    name LIKE 'nvme%' OR coalesce(solid_state, false) AS is_flash,
    coalesce(is_physical, false) AS is_physical,
    coalesce(has_errors, false) AS has_errors,
    coalesce(has_unreadable, false) OR EXISTS (
        FROM drive_event AS logged
        WHERE logged.capture_id = typical.capture_id AND logged.device = name AND latest AND kind = 'disk_medium_error'
    ) AS has_unreadable
FROM typical
LEFT JOIN (
    SELECT
        capture_id, device, component, bool_or(solid_state) AS solid_state,
        bool_or(counts_errors) AS is_physical, bool_or(bad_sectors > 0 OR uncorrectable > 0) AS has_errors,
        bool_or(pending > 0) AS has_unreadable
    FROM drive_health JOIN drive_path USING (capture_id, component)
    GROUP BY capture_id, device, component
) AS drive ON drive.capture_id = typical.capture_id AND drive.device = name
