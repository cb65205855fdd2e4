-- title = "A GPU's states as intervals; one that flaps is a single row"
SELECT
    capture_id, component, min(part.source_id) AS source_id, arg_min(part.line, (part.source_id, run)) AS line,
    'gpu_state' AS kind,
    part.title || if(flapping, ', flapping', '') AS title,
    min(coalesce(part.first_at, first_clock)) AS first_wall,
    max(coalesce(part.last_at, last_clock)) AS last_wall,
    if(count(part.first_at) > 0, 'utc', 'host') AS clock,
    count(*) AS repeats,
    false AS is_change
FROM gpu_interval AS part
JOIN gpu_condition_summary USING (capture_id, component, condition, feed)
-- A snapshot does not say when a state began.
WHERE part.title IS NOT NULL AND first_clock IS NOT NULL AND (part.samples < part.readings OR span_s >= 60)
GROUP BY capture_id, component, condition, part.title, flapping, if(flapping, 0, run)
