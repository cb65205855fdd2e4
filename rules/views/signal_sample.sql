-- title = "Every signal over time, in its unit. A long series is cut into equal spans of time, with a row for each"
-- thresholds.most_points = 720
-- thresholds.fewest_points = 60
-- thresholds.most_rows = 300000
-- thresholds.gap_steps = 5
-- [columns]
-- signal = "A name from the `signal` catalog"
-- series = "A device, port, MIG slice, log, or a model and its request class; else empty"
-- at = "The time of the span's last sample, UTC; NULL in a log with no times"
-- tick = "The same in epoch seconds; in a log with no times, seconds from its start"
-- value = "The span's mean, or a counter's rate"
-- low = "A gauge's lowest value in the span; else `value`"
-- high = "A gauge's highest value in the span; else `value`"
WITH
-- Which signal each metric feeds, and how.
metric_meaning AS (
    FROM signal_metric
    UNION ALL BY NAME
    SELECT
        metric, scale, if(signal LIKE 'nvlink%' OR signal = 'pcie_replays', 'rate', 'mean') AS form,
        CASE WHEN signal LIKE 'nvlink%' THEN 'nvlink_errors_per_s' WHEN form = 'rate' THEN 'pcie_replays_per_s' ELSE signal END AS signal
    FROM metric_signal
    UNION ALL BY NAME
    SELECT signal AS metric, signal, 'mean' AS form, 1 AS scale FROM signal
    UNION ALL BY NAME
    SELECT
        metric, if(kind = 'duration', 'step_time_s', 'progress_per_s') AS signal,
        if(kind = 'counter', 'rate', 'mean') AS form, 1 AS scale
    FROM site_progress
),
-- The readings that came from no exporter. Their `series_key` numbers are negative, to differ from the exporters'.
reading AS (
    SELECT *, -dense_rank() OVER (ORDER BY capture_id, origin, component, metric, series, mode) AS series_key FROM signal_reading
),
-- Each input series, with its length in time and its usual interval.
input_series AS (
    SELECT
        capture_id, series_key, 'exporter' AS origin, component, metric, series, any_value(labels) AS labels,
        max(last_s) - min(first_s) AS span_s, sum(last_s - first_s) / nullif(sum(samples - 1), 0) AS step_s,
        max({'source_id': source_id, 'line': line}) AS cited
    FROM signal_series
    WHERE metric <> 'kube_pod_container_info'
    GROUP BY capture_id, series_key, component, metric, series
    UNION ALL
    SELECT
        capture_id, series_key, origin, component, metric, series, MAP {'mode': mode},
        max(tick) - min(tick), (max(tick) - min(tick)) / nullif(count(DISTINCT tick) - 1, 0), NULL
    FROM reading
    GROUP BY capture_id, series_key, origin, component, metric, series, mode
),
-- How wide a time slot must be, for each origin, to keep the output within its limits.
grid AS (
    SELECT
        capture_id, origin, greatest(round(median(step_s)), 1) AS usual_s,
        greatest(least($most_rows / count(*), $most_points), $fewest_points) AS points,
        -- Step logs are cut by the second, not by their usual interval, so that each step keeps its own time.
        if(origin LIKE '%steps', 1, usual_s) AS unit_s,
        unit_s * greatest(ceil(max(span_s) / points / unit_s), 1) AS width_s
    FROM input_series
    GROUP BY capture_id, origin
),
-- Each input series reduced to one row a slot. This is the only pass over the exported samples.
slot_summary AS (
    SELECT
        series_key, floor((stamp - ahead_s) / width_s)::BIGINT AS slot, max(stamp - ahead_s) AS tick,
        avg(value) AS mean, min(value) AS low, max(value) AS high, arg_max(value, stamp) AS latest,
        NULL::BIGINT AS source_id, NULL::BIGINT AS line
    FROM metric_sample
    JOIN (
        SELECT
            capture_id, source_id, series_id, series_key, ahead_s, width_s,
            metric LIKE 'DCGM%' AS has_markers, metric LIKE 'DCGM%TEMP%' AS zero_is_blank
        FROM signal_series
        JOIN (FROM grid WHERE origin = 'exporter') USING (capture_id)
        WHERE metric <> 'kube_pod_container_info'
    ) USING (capture_id, source_id, series_id)
    -- DCGM marks "no value" with the top numbers of each type.
    WHERE stamp BETWEEN 0 AND 7e9 AND value BETWEEN 0 AND 9.2e18 AND NOT (zero_is_blank AND value = 0) AND NOT (
        has_markers AND (value BETWEEN 2147483632 AND 2147483647 OR value BETWEEN 140737488355328 AND 140737488355343))
    GROUP BY 1, 2
    UNION ALL
    SELECT
        series_key, floor(tick / width_s)::BIGINT, max(tick), avg(value), min(value), max(value), arg_max(value, tick),
        arg_max(source_id, (tick, source_id, line)), arg_max(line, (tick, source_id, line))
    FROM reading
    JOIN grid USING (capture_id, origin)
    GROUP BY 1, 2
),
-- How far each input series rose since its previous slot.
slot_rise AS (
    SELECT
        *, tick - lag(tick) OVER in_order AS elapsed_s, lag(latest) OVER in_order AS earlier,
        -- A counter that fell began again from zero, in this slot or just before it.
        CASE
            WHEN low >= earlier AND latest = high THEN latest - earlier
            ELSE if(latest < high, greatest(high - earlier, 0), 0) + latest
        END AS rise
    FROM slot_summary
    WINDOW in_order AS (PARTITION BY series_key ORDER BY slot)
),
-- The signals that each input series could feed.
candidate AS (
    SELECT *, max(span_s) OVER (PARTITION BY capture_id, component, signal, series, origin) AS history_s
    FROM input_series
    JOIN metric_meaning USING (metric)
    JOIN (SELECT signal, unit FROM signal) USING (signal)
    JOIN grid USING (capture_id, origin)
    WHERE label IS NULL OR regexp_full_match(coalesce(labels[label], ''), ltrim(pattern, '!')) <> starts_with(pattern, '!')
),
-- The input series that feed each output series, or `target`. Of several tools, the longest history wins.
feed AS (
    SELECT
        series_key, form, scale, part, try_cast(labels['le'] AS DOUBLE) * scale AS bound, cited,
        $gap_steps * greatest(step_s, width_s) AS longest_gap_s,
        dense_rank() OVER (ORDER BY capture_id, component, signal, series) AS target,
        capture_id, component, signal, series, origin, unit
    FROM candidate
    QUALIFY origin = arg_max(origin, (history_s, origin)) OVER (PARTITION BY capture_id, component, signal, series)
),
-- Each output series, and whether it is a ratio.
output_series AS (
    SELECT
        target, capture_id, component, signal, series, origin, unit, max(cited) AS cited,
        bool_or(part = 'under') AS is_ratio, bool_or(part IS DISTINCT FROM 'under') AS has_numerator
    FROM feed
    GROUP BY ALL
),
-- What each input series contributes in each slot, in the signal's unit. No rate spans a long gap.
contribution AS (
    SELECT
        target, slot, tick, part, bound, form, source_id, line, if(part = 'bucket', 1, scale) AS factor,
        factor * if(form = 'rate', rise / elapsed_s, mean) AS value,
        if(form = 'mean' AND part IS NULL, low * factor, NULL) AS low,
        if(form = 'mean' AND part IS NULL, high * factor, NULL) AS high
    FROM slot_rise
    JOIN (SELECT series_key, target, form, scale, part, bound, longest_gap_s FROM feed) USING (series_key)
    WHERE form <> 'rate' OR elapsed_s <= longest_gap_s
),
-- Each histogram bucket's rate, beside the bucket below it and the rate that marks the 95th percentile.
histogram AS (
    SELECT
        target, slot, max(tick) AS tick, bound, sum(value) AS within,
        0.95 * max(sum(value)) OVER (PARTITION BY target, slot) AS wanted,
        lag(bound, 1, 0) OVER upward AS lower_bound, lag(sum(value), 1, 0) OVER upward AS below
    FROM contribution
    WHERE part = 'bucket' AND bound IS NOT NULL
    GROUP BY target, slot, bound
    WINDOW upward AS (PARTITION BY target, slot ORDER BY bound)
),
-- The contributions combined for each slot: a mean, a sum or an interpolated percentile.
combined AS (
    SELECT
        target, max(tick) AS tick, min(low) AS low, max(high) AS high, max(source_id) AS source_id, max(line) AS line,
        if(bool_and(form = 'mean'), avg(if(part = 'under', NULL, value)), sum(if(part = 'under', NULL, value))) AS numerator,
        if(bool_and(form = 'mean'), avg(if(part = 'under', value, NULL)), sum(if(part = 'under', value, NULL))) AS denominator
    FROM contribution
    WHERE part IS DISTINCT FROM 'bucket'
    GROUP BY target, slot
    UNION ALL BY NAME
    SELECT
        target, max(tick) AS tick,
        min(if(isinf(bound), lower_bound, lower_bound + (bound - lower_bound) * (wanted - below) / (within - below))) AS numerator
    FROM histogram
    WHERE below < wanted AND within >= wanted
    GROUP BY target, slot
),
-- The value of each output series in each slot.
valued AS (
    SELECT
        *,
        -- A counter of failures may not exist until the first failure.
        if(is_ratio,
            coalesce(numerator, if(signal IN ('error_pct', 'cancelled_pct'), 0, NULL)) / nullif(denominator, 0),
            numerator) AS value
    FROM combined
    JOIN output_series USING (target)
    WHERE has_numerator
)
SELECT
    capture_id, component, signal, series,
    if(origin = 'undated steps', NULL, make_timestamp((tick * 1e6)::BIGINT)) AS "at", tick,
    value, coalesce(low, value) AS low, coalesce(high, value) AS high,
    -- An exported series is cited by its last line.
    coalesce(source_id, cited.source_id) AS source_id, coalesce(line, cited.line) AS line
FROM valued
WHERE isfinite(value)
