-- title = "The typical value of each measure of the host's load"
-- [columns]
-- line = "Its worst sample"
-- measure = """\
--     iowait_pct, steal_pct, swap_in_kib_s, swap_out_kib_s, available_pct; or pressure_cpu, pressure_io or \
--     pressure_memory (% of the last minute), or pressure_ if the file's name is unknown"""
-- value = "Its median"
-- of_memory = "True if it can show a shortage of memory; else NULL"
-- of_waiting = "True if it can show tasks waiting for CPU or I/O; else NULL"
WITH
-- The lines of /proc that measure load, split into cells.
proc AS (
    SELECT *, regexp_split_to_array(text, ':?\s+') AS cell, try_cast(cell[2] AS DOUBLE) AS amount
    FROM file_line
    WHERE path LIKE '/proc/pressure/%' OR path IN ('/proc/meminfo', '/proc/stat', '/proc/vmstat')
),
-- The running totals of CPU time and swapping.
counter AS (
    SELECT
        capture_id, source_id, line, cell[1] AS name, amount, epoch(sampled_at) AS seconds,
        try_cast(cell[6] AS DOUBLE) AS iowait, try_cast(cell[9] AS DOUBLE) AS steal,
        list_sum(try_cast(cell[2:9] AS DOUBLE[])) AS ticks
    FROM proc
    WHERE cell[1] IN ('cpu', 'pswpin', 'pswpout')
),
-- Their increase since the previous sample.
increase AS (
    SELECT
        capture_id, source_id, line, name,
        COLUMNS(['amount', 'seconds', 'iowait', 'steal', 'ticks']) - lag(COLUMNS(['amount', 'seconds', 'iowait', 'steal', 'ticks']))
            OVER (PARTITION BY capture_id, source_id, name ORDER BY line)
    FROM counter
),
-- The host's samples, from sysstat and from /proc.
sample AS (
    FROM host_sample
    UNION ALL BY NAME
    SELECT
        capture_id, source_id, line, false AS averaged,
        100 * iowait / nullif(ticks, 0) AS iowait_pct, 100 * steal / nullif(ticks, 0) AS steal_pct,
        if(name = 'pswpin', 4 * amount / nullif(seconds, 0), NULL) AS swap_in_kib_s,
        if(name = 'pswpout', 4 * amount / nullif(seconds, 0), NULL) AS swap_out_kib_s
    FROM increase
    UNION ALL BY NAME
    SELECT
        capture_id, source_id, line, false AS averaged,
        100 * amount / nullif(max(amount) FILTER (cell[1] = 'MemTotal') OVER (PARTITION BY capture_id, source_id), 0)
            AS available_pct
    FROM proc
    WHERE cell[1] IN ('MemTotal', 'MemAvailable')
    QUALIFY cell[1] = 'MemAvailable'
),
-- A row for each sample and measure, with the kernel's pressure figures.
measured AS (
    FROM sample UNPIVOT (value FOR measure IN (iowait_pct, steal_pct, swap_in_kib_s, swap_out_kib_s, available_pct))
    UNION ALL BY NAME
    -- `some` is seldom zero, so use `full`, when all tasks wait at once. The CPUs have only `some`.
    SELECT
        capture_id, source_id, line, false AS averaged, 'pressure_' || path[16:] AS measure,
        try_cast(regexp_extract(text, 'avg60=([\d.]+)', 1) AS DOUBLE) AS value
    FROM proc
    WHERE cell[1] = if(path = '/proc/pressure/cpu', 'some', 'full')
)
SELECT
    capture_id, 'host' AS component, measure, quantile_disc(value, 0.5) AS value,
    unnest(arg_max({'source_id': source_id, 'line': line}, (if(measure = 'available_pct', -value, value), source_id, line))),
    measure IN ('available_pct', 'swap_in_kib_s', 'pressure_memory') OR NULL AS of_memory,
    measure IN ('iowait_pct', 'pressure_cpu', 'pressure_io', 'pressure_') OR NULL AS of_waiting
FROM (FROM measured QUALIFY NOT averaged OR bool_and(averaged) OVER (PARTITION BY capture_id, measure))
GROUP BY capture_id, measure
