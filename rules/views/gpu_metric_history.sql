-- title = "The exporter's series of each GPU that has too many scrapes to judge one by one"
-- thresholds.most_scrapes = 2000
-- thresholds.span_scrapes = 24
-- columns_of = ["metric_series"]
-- [columns]
-- dated = "The row is for the series' samples that have a time, and not for those without"
-- feed = "A number for a GPU's series that share a clock: all the dated ones, or one source's undated ones"
-- track = "A number for this row"
-- width = "The length of a span of the feed: seconds if dated, and otherwise scrapes"
-- informative = "It varies, or it stands for the constant series that were sampled at the same times"
WITH
-- How long is each series, and which feed is it in?
extent AS (
    SELECT
        capture_id, source_id, series_id, dated, signal, samples, if(dated, last_s - first_s, samples - 1) AS span_s,
        varies, stamps_digest,
        dense_rank() OVER (ORDER BY capture_id, component, if(dated, -1, source_id)) AS feed,
        row_number() OVER (ORDER BY capture_id, source_id, series_id, dated, component) AS track
    FROM gpu_metric
    JOIN metric_extent USING (capture_id, source_id, series_id)
),
-- Which feeds are too long, and how wide should their spans be?
long_feed AS (
    SELECT feed, greatest(median(step_s) * $span_scrapes, 1)::BIGINT AS width
    FROM (
        SELECT feed, sum(samples) AS samples, sum(span_s) / nullif(sum(samples - 1), 0) AS step_s
        FROM extent
        GROUP BY feed, signal)
    GROUP BY feed
    HAVING max(samples) > $most_scrapes
)
SELECT
    capture_id, source_id, series_id, dated, feed, track, width,
    -- A series that never changes adds nothing to another that was sampled at the same times.
    varies OR row_number() OVER (PARTITION BY feed, samples, stamps_digest ORDER BY varies DESC, track) = 1 AS informative
FROM extent
JOIN long_feed USING (feed)
