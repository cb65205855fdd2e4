-- title = "The samples of gpu_metric's series. Of a long history, it has only those that gpu_metric_span keeps"
-- columns_of = ["gpu_metric"]
-- [columns]
-- line = "The line to cite: one with this value, or the series' extreme on that side, or its last line"
-- last_line = "The series' last line"
-- sample_line = "The sample's own line, whose text may not be kept"
-- stamped_at = "Its time, UTC, to the second"
-- scrape = "For a sample with no time, its number in the series; otherwise 0"
-- stands_for = "Scrapes that it counts for: itself, and those after it that a long history leaves out"
-- blank = "It is one of DCGM's markers for no value"
-- value = "Its value in the signal's unit; NULL if blank, negative or absurdly large"
-- last_xid = "For a series about Xids, the Xid that it shows, or 0 for none"
WITH
-- Where does each sample fall: at which second or, with no stamps, at which scrape?
ticked AS NOT MATERIALIZED (
    SELECT capture_id, source_id, series_id, true AS dated, round(stamp)::BIGINT AS tick, line, value
    FROM metric_sample
    WHERE stamp BETWEEN 0 AND 7e9
    UNION ALL
    SELECT
        capture_id, source_id, series_id, false,
        row_number() OVER (PARTITION BY capture_id, source_id, series_id ORDER BY line), line, value
    FROM metric_sample
    SEMI JOIN (FROM metric_extent SEMI JOIN gpu_metric USING (capture_id, source_id, series_id) WHERE NOT dated)
        USING (capture_id, source_id, series_id)
    WHERE stamp IS NULL OR stamp NOT BETWEEN 0 AND 7e9
),
-- Which samples are read: the kept spans of a long history, and all of a short one?
kept AS (
    SELECT capture_id, source_id, series_id, dated, tick, line, value, last_tick, left_out
    FROM (
        SELECT *, tick // width AS span
        FROM ticked
        JOIN gpu_metric_history USING (capture_id, source_id, series_id, dated))
    JOIN (SELECT * EXCLUDE (capture_id) FROM gpu_metric_span) USING (feed, span)
    WHERE tick <= last_tick
    UNION ALL BY NAME
    FROM ticked
    SEMI JOIN (
        FROM metric_extent
        SEMI JOIN gpu_metric USING (capture_id, source_id, series_id)
        ANTI JOIN gpu_metric_history USING (capture_id, source_id, series_id, dated)
    ) USING (capture_id, source_id, series_id, dated)
),
-- Which values have a line that can be quoted?
quoted AS (
    SELECT capture_id, source_id, series_id, unnest(map_keys(lines))::DOUBLE AS value, unnest(map_values(lines)) AS quoted_line
    FROM gpu_metric
),
-- What are the extremes of each series, and their lines?
series AS (
    SELECT * EXCLUDE (labels, lines), try_cast(labels['xid'] AS INTEGER) AS counted_xid
    FROM gpu_metric
    LEFT JOIN (
        SELECT
            capture_id, source_id, series_id, min(value) AS trough, arg_min(quoted_line, value) AS trough_line,
            max(value) AS peak, arg_max(quoted_line, value) AS peak_line
        FROM quoted
        GROUP BY ALL
    ) USING (capture_id, source_id, series_id)
),
-- Which line does each sample cite, and is it a real value?
sample AS (
    SELECT
        capture_id, component, source_id, series_id, signal, counted_xid,
        -- Few lines are kept: one with the sample's value is cited, or an extreme, or the series' last.
        coalesce(
            quoted_line,
            if(value > 1.2 * last_value AND peak > value, peak_line, NULL),
            if(value < 0.8 * last_value AND trough < value, trough_line, NULL),
            series.line) AS line,
        series.line AS last_line,
        kept.line AS sample_line, value * scale AS scaled,
        CASE WHEN dated THEN make_timestamp(tick * 1000000) END AS stamped_at,
        if(dated, 0, tick) AS scrape,
        1 + if(tick = last_tick, left_out, 0) AS stands_for,
        -- DCGM marks "no value" with the top numbers of each type.
        value BETWEEN 2147483632 AND 2147483647 OR value = 4294967295
        OR value BETWEEN 140737488355328 AND 140737488355343
            OR value >= 9.2e18 AND isfinite(value) AS blank
    FROM kept
    JOIN series USING (capture_id, source_id, series_id)
    LEFT JOIN (SELECT DISTINCT * FROM quoted) USING (capture_id, source_id, series_id, value)
)
SELECT
    * EXCLUDE (scaled, counted_xid),
    CASE WHEN NOT blank AND scaled BETWEEN 0 AND 1e18 THEN scaled END AS value,
    CASE WHEN signal = 'last_xid' THEN value WHEN signal = 'xid_count' THEN if(value > 0, counted_xid, 0) END AS last_xid
FROM sample
