-- title = "Each event behind a finding: whether it is news, and whether its card was where it now is"
-- thresholds.clock_slack_s = 5
WITH told AS (
    SELECT
        step, machine, previous_step, previous_until, event.*, latest, logged_address,
        coalesce(last_tick - first_tick, 0) AS span_s
    FROM event
    JOIN compared_capture USING (capture_id)
    LEFT JOIN boot USING (capture_id, boot)
    LEFT JOIN (
        SELECT capture_id, event_id, min(address) AS logged_address
        FROM event_burst JOIN log_burst USING (capture_id, source_id, line)
        GROUP BY ALL
    ) USING (capture_id, event_id)
    SEMI JOIN finding_event USING (capture_id, event_id)
), earlier_like AS (
    SELECT
        later.step, later.event_id,
        bool_or(
            (abs(later.uptime_s - earlier.uptime_s) < 0.001 OR later.stamp = earlier.stamp
                OR abs(epoch(later.first_at) - epoch(earlier.first_at)) <= $clock_slack_s)
            -- A burst that has grown since the earlier capture is new, not a copy.
            AND later.span_s <= earlier.span_s + $clock_slack_s) AS is_copy,
        bool_and(
            later.uptime_s IS NOT NULL AND earlier.uptime_s IS NOT NULL
            OR later.first_at IS NOT NULL AND earlier.first_at IS NOT NULL) AS shares_a_clock
    FROM told AS later
    JOIN told AS earlier ON (earlier.machine, earlier.kind) = (later.machine, later.kind) AND earlier.step < later.step
        AND earlier.code IS NOT DISTINCT FROM later.code AND earlier.logged_address IS NOT DISTINCT FROM later.logged_address
    GROUP BY ALL
)
SELECT
    step, capture_id, event_id, told.component, last_at, latest, coalesce(is_copy, false) AS is_copy,
    CASE
        WHEN previous_step IS NULL THEN true
        WHEN is_copy THEN false
        ELSE coalesce(last_at > previous_until + to_seconds($clock_slack_s), shares_a_clock, true)
    END AS is_news,
    -- In an earlier boot another card may have had this address, or this card another.
    coalesce(logged_address = part.address AND (latest OR EXISTS (
        FROM log_burst AS naming
        WHERE naming.capture_id = told.capture_id AND naming.kind = 'gpu_uuid' AND naming.address = part.address
            AND lower(naming.detail) = lower(part.uuid)
    )), false) AS at_own_place
FROM told
LEFT JOIN earlier_like USING (step, event_id)
LEFT JOIN (SELECT step, component, address, uuid FROM compared_part) AS part USING (step, component)
