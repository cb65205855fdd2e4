-- title = "Each NVLink error counter: its last value, and how much it rose between readings"
-- columns_of = ["nvlink_counter"]
-- [columns]
-- class = "ber for a bit error rate, retry for replays and recoveries, or corrupt for damaged data"
-- value = "Its last value in this source; the highest, if the lines name no GPU"
-- rise = "The sum of its rises between readings; 0 for a bit error rate"
-- peak_per_s = "Its fastest change between two timed readings"
-- first_at = "The first reading that showed a rise, UTC"
-- last_at = "The last such reading, UTC"
-- label = "Words for a summary: NVLink, and its number if known"
WITH
-- Which counters do nvidia-smi and the exporter give, and of which class?
reading AS (
    SELECT
        capture_id, component, source_id, line, link, counter, value, sampled_at, 0 AS series, line AS position,
        CASE
            WHEN regexp_matches(counter, '(?i)^Effective BER') THEN 'ber'
            -- Every fast link has errors that FEC corrects, and a total repeats its parts.
            WHEN regexp_matches(counter, '(?i)\bBER\b|\bFEC\b|^Raw|ECC|discard|^Total') THEN NULL
            WHEN regexp_matches(counter, '(?i)replay|recovery|integrity') THEN 'retry'
            WHEN regexp_matches(counter, '(?i)CRC|effective|symbol|malformed|overrun|^Rx') THEN 'corrupt'
        END AS class
    FROM nvlink_counter
    JOIN (SELECT capture_id, source_id, name AS gpu, component FROM alias) USING (capture_id, source_id, gpu)
    UNION ALL
    SELECT
        capture_id, component, source_id, line, NULL,
        MAP {'nvlink_crc': 'CRC Errors', 'nvlink_replay': 'Replay Errors', 'nvlink_recovery': 'Recovery Errors'}[signal],
        value, stamped_at, series_id, sample_line, if(signal = 'nvlink_crc', 'corrupt', 'retry')
    FROM gpu_metric_sample
    WHERE signal LIKE 'nvlink%' AND value IS NOT NULL
),
-- How much did each change since the reading before?
with_step AS (
    SELECT
        *,
        -- A counter that fell was reset. Lines that name no GPU may be about several.
        if(component = 'unidentified-gpu', NULL, value - lag(value) OVER counter) AS step,
        epoch(sampled_at - lag(sampled_at) OVER counter) AS step_s
    FROM reading
    WHERE class IS NOT NULL
    -- Nothing says which of two files is the later.
    WINDOW counter AS (PARTITION BY capture_id, component, source_id, series, link, counter ORDER BY sampled_at, position)
)
SELECT
    capture_id, component, source_id, link, counter, class,
    max(line) AS line,
    if(component = 'unidentified-gpu', max(value), last(value ORDER BY sampled_at, position)) AS value,
    sum(if(class = 'ber', 0, greatest(step, 0))) AS rise,
    max(step / nullif(step_s, 0)) AS peak_per_s,
    min(if(step > 0, sampled_at, NULL)) AS first_at,
    max(if(step > 0, sampled_at, NULL)) AS last_at,
    coalesce('NVLink ' || link, 'NVLink') AS label
FROM with_step
GROUP BY capture_id, component, source_id, series, link, counter, class
