-- title = """\
--     The rise of the site's counters, and of the latency histogram's buckets, from each sample to \
--     the next. `role` is accepted, failed or bucket. A completions CSV takes their place"""
WITH
-- The series that the site's terms name. The buckets of one histogram share a `family`.
matching AS (
    SELECT
        capture_id, source_id, series_id, name, local_time, try_cast(labels['le'] AS DOUBLE) AS bound_s,
        CASE
            WHEN name = counter THEN 'accepted'
            WHEN name = failed_counter THEN 'failed'
            WHEN latency_objective_s IS NOT NULL AND bound_s IS NOT NULL AND name IN if(latency_histogram IS NULL,
                ['vllm:e2e_request_latency_seconds_bucket', 'tgi_request_duration_bucket'],
                [latency_histogram, latency_histogram || '_bucket']) THEN 'bucket'
        END AS role,
        name || list_sort(list_filter(map_entries(labels), lambda label: label.key <> 'le'))::VARCHAR AS family
    FROM metric_series
    JOIN ledger_terms USING (capture_id)
    WHERE role IS NOT NULL AND list_has_all(map_entries(labels), map_entries(wanted_labels))
        AND capture_id NOT IN (SELECT capture_id FROM ledger_sheet WHERE kind = 'completions')
),
-- Their samples, once for each time, since one series may come in several files that overlap.
sampled AS (
    SELECT
        capture_id, name, role, dense AS family, bound_s,
        coalesce(
            if(local_time, local_epoch(as_utc(stamp, 'stated'), zone, utc_offset_s), stamp),
            epoch(started_at), epoch(collected_at)) AS at_s,
        max(value) AS value
    FROM (SELECT *, dense_rank() OVER (ORDER BY family) AS dense FROM matching)
    JOIN metric_sample USING (capture_id, source_id, series_id)
    JOIN (SELECT capture_id, source_id, started_at FROM source) USING (capture_id, source_id)
    JOIN capture USING (capture_id)
    WHERE isfinite(value) AND value BETWEEN 0 AND 2 ** 53
    GROUP BY ALL
),
-- The change from each sample to the next.
stepped AS (
    SELECT *, lag(at_s) OVER series AS start_s, value - lag(value) OVER series AS change
    FROM sampled
    WHERE at_s IS NOT NULL
    WINDOW series AS (PARTITION BY capture_id, family, bound_s ORDER BY at_s)
)
SELECT
    capture_id, name, role, family, bound_s, start_s, at_s AS end_s,
    -- A restart resets every bucket, though a small one may already have passed its old count.
    bool_or(change < 0) OVER (PARTITION BY capture_id, family, at_s) AS was_reset,
    if(was_reset, value, change) AS rise
FROM stepped
WHERE start_s IS NOT NULL
