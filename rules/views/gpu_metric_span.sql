-- title = """\
--     The spans of a long exporter history that rules read: all of those near a change or a peak, and \
--     the first scrape of an even share of the others"""
-- thresholds.even_scrapes = 400
-- thresholds.most_changes = 10
-- columns_of = ["gpu_metric_history"]
-- [columns]
-- span = "Its number: the tick, which is epoch seconds or a scrape's number, divided by the feed's `width`"
-- last_tick = "The last tick in it that is kept"
-- left_out = "The scrapes between that and the next span that is kept"
WITH
-- Where does each sample fall: at which second or, with no stamps, at which scrape?
ticked AS NOT MATERIALIZED (
    SELECT track, width, round(stamp)::BIGINT AS tick, value
    FROM metric_sample
    JOIN (FROM gpu_metric_history WHERE dated AND informative) USING (capture_id, source_id, series_id)
    WHERE stamp BETWEEN 0 AND 7e9
    UNION ALL
    SELECT track, width, row_number() OVER (PARTITION BY track ORDER BY line), value
    FROM metric_sample
    JOIN (FROM gpu_metric_history WHERE NOT dated AND informative) USING (capture_id, source_id, series_id)
    WHERE stamp IS NULL OR stamp NOT BETWEEN 0 AND 7e9
),
-- What range does each series cover in each span?
span AS (
    SELECT
        track, tick // width AS span, count(*) AS samples, min(tick) AS first_tick, max(tick) AS last_tick,
        min(value) AS low, max(value) AS high
    FROM ticked
    GROUP BY ALL
),
-- Which series ever change, and which of them only switch between a few values?
varied AS (
    SELECT track, min(low) AS lowest, max(high) AS highest, approx_count_distinct(high) <= 2 * $most_changes AS is_state
    FROM span
    GROUP BY track
    HAVING lowest < highest
),
-- How far does each move over a span and the one before it?
span_swing AS (
    SELECT
        span.*, lowest, highest, is_state, lag(span) OVER in_order AS span_before,
        greatest(high, lag(high) OVER in_order) - least(low, lag(low) OVER in_order) AS swing
    FROM span
    JOIN varied USING (track)
    WINDOW in_order AS (PARTITION BY track ORDER BY span)
),
-- Which moves are unusual? They are numbered from the largest and latest, apart for each state.
change AS (
    SELECT
        track, span, span_before, swing,
        row_number() OVER (PARTITION BY track, if(is_state, [low, high], NULL) ORDER BY swing DESC, span DESC) AS nth
    FROM span_swing
    JOIN (SELECT track, median(swing) AS usual FROM span_swing GROUP BY track) USING (track)
    WHERE swing > 1.5 * usual
),
-- Which spans are kept whole: those around the top changes, at the extremes, and at either end?
chosen AS (
    SELECT track, unnest([span_before, span]) AS span
    FROM (FROM change QUALIFY row_number() OVER (PARTITION BY track ORDER BY nth, swing DESC, span DESC) <= $most_changes)
    UNION ALL
    SELECT track, unnest([min(if(high = highest, span, NULL)), min(if(low = lowest, span, NULL))]) FROM span_swing GROUP BY track
    UNION ALL
    -- A series that starts or stops does so in a span that is kept.
    SELECT track, unnest([min(span), max(span)]) FROM span GROUP BY track
),
-- How many scrapes has each span of a feed, and did any series choose it?
feed_span AS (
    SELECT
        feed, span, max(span.samples) AS scrapes, min(first_tick) AS first_tick, max(last_tick) AS last_tick,
        (feed, span) IN (SELECT (feed, span) FROM chosen JOIN gpu_metric_history USING (track)) AS is_whole
    FROM span
    JOIN gpu_metric_history USING (track)
    GROUP BY feed, span
),
-- Which spans are kept, whole or as a sample?
kept AS (
    SELECT *, sum(scrapes) OVER in_order - scrapes AS earlier, sum(scrapes) OVER (PARTITION BY feed) AS total
    FROM feed_span
    WINDOW in_order AS (PARTITION BY feed ORDER BY span)
    QUALIFY is_whole OR row_number() OVER in_order % ceil(count(*) OVER (PARTITION BY feed) / $even_scrapes) = 0
)
SELECT
    capture_id, feed, span, if(is_whole, last_tick, first_tick) AS last_tick,
    (coalesce(lead(earlier) OVER (PARTITION BY feed ORDER BY span), total) - earlier - if(is_whole, scrapes, 1))::BIGINT
        AS left_out
FROM kept
JOIN (SELECT DISTINCT capture_id, feed FROM gpu_metric_history) USING (feed)
