-- title = """\
--     What the counters gained in the window; a step across its edge counts in proportion. A \
--     request is accepted only if its whole bucket lies within the objective. `covered` is false \
--     where the samples span too little of the window to be divided by its hours"""
-- thresholds.least_coverage = 0.95
WITH
-- How much each counter or bucket rose within the window.
gained AS (
    SELECT
        capture_id, name, role, family, bound_s, latency_objective_s AS objective_s, count(*) FILTER (was_reset) AS resets,
        sum(rise * (least(end_s, close_s) - greatest(start_s, open_s)) / (end_s - start_s)) AS gain
    FROM ledger_counter_step
    JOIN ledger_window USING (capture_id)
    WHERE start_s < close_s AND end_s > open_s AND knows_counted
    GROUP BY ALL
),
-- For each counter or histogram, the count within the objective, the most that may be, and the total.
per_series AS (
    SELECT
        capture_id, name, role, max(resets) AS resets,
        max(bound_s) FILTER (bound_s <= objective_s) AS below_s, min(bound_s) FILTER (bound_s >= objective_s) AS above_s,
        CASE role WHEN 'accepted' THEN max(gain) ELSE arg_max(gain, bound_s) FILTER (bound_s <= objective_s) END AS within,
        arg_min(gain, bound_s) FILTER (bound_s >= objective_s) AS at_most,
        max(gain) FILTER (isinf(bound_s) OR role = 'failed') AS total
    FROM gained
    GROUP BY capture_id, name, role, family
),
-- The totals over all of them.
summed AS (
    SELECT
        capture_id, string_agg(DISTINCT name, ', ' ORDER BY name) FILTER (role <> 'failed') AS basis, sum(resets) AS resets,
        min(below_s) AS below_s, max(above_s) AS above_s,
        if(bool_and(within IS NOT NULL OR role = 'failed'), round(sum(within)), NULL)::BIGINT AS accepted,
        round(sum(at_most))::BIGINT AS at_most,
        round(sum(total) FILTER (role = 'bucket'))::BIGINT - accepted AS late,
        round(sum(total) FILTER (role = 'failed'))::BIGINT AS failed
    FROM per_series
    GROUP BY capture_id
)
SELECT
    summed.*,
    least(counted_until_s, close_s) - greatest(counted_from_s, open_s) >= $least_coverage * (close_s - open_s) AS covered
FROM summed
JOIN ledger_window USING (capture_id)
