-- title = "Each series of `signal_sample` that is long enough to have a baseline"
-- site_key = "views/signal_track"
-- thresholds.fewest_samples = 24
-- thresholds.shortest_s = 240
-- columns_of = ["signal", "signal_sample"]
-- [columns]
-- line = "The series' last line"
-- history_id = "A number for the series"
-- position = "Its signal's place in the `signal` catalog, which breaks ties"
-- subject = "What it measures, in words"
-- samples = "How many rows it has"
-- first_s = "Its first `tick`"
-- last_s = "Its last"
-- step_s = "Its mean interval between rows"
-- dated = "Its ticks are real times"
-- lowest = "Its lowest value"
-- highest = "Its highest value"
WITH
-- The length and range of each series.
extent AS (
    SELECT
        capture_id, component, signal, series, count(*) AS samples, min(tick) AS first_s, max(tick) AS last_s,
        count("at") > 0 AS dated, min(value) AS lowest, max(value) AS highest,
        max({'source_id': source_id, 'line': line}) AS cited
    FROM signal_sample
    GROUP BY capture_id, component, signal, series
)
SELECT
    capture_id, component, signal, series, signal.* EXCLUDE (signal), samples, first_s, last_s, dated,
    (last_s - first_s) / (samples - 1) AS step_s,
    row_number() OVER (ORDER BY capture_id, component, signal, series) AS history_id,
    signal.rowid AS position,
    concat(title, ' on ' || if(component = 'host', NULL, label),
        if(role = 'outcome' OR cause IN ('inputs', 'load', 'kv_cache'), ' for ', ' on ') || nullif(series, '')) AS subject,
    lowest, highest, cited.source_id, cited.line
FROM extent
JOIN signal USING (signal)
JOIN (SELECT capture_id, component, coalesce('GPU ' || gpu_index, label) AS label FROM component) USING (capture_id, component)
WHERE samples >= $fewest_samples AND last_s - first_s >= $shortest_s AND role IS NOT NULL
