-- title = """\
--     Each event behind a finding: whether it is new since the previous capture, and whether its card was \
--     then in its present slot"""
-- thresholds.clock_slack_s = 5
WITH
-- The events that findings cite, with the PCI address that was logged.
cited_event AS (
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
),
-- Whether an earlier capture has the same event, and whether their times can be compared at all.
earlier_like AS (
    SELECT
        later.step, later.event_id,
        bool_or(
            (abs(later.uptime_s - earlier.uptime_s) < 0.001 OR later.stamp = earlier.stamp
                OR abs(epoch(later.first_at) - epoch(earlier.first_at)) <= $clock_slack_s)
            -- A burst that has grown longer since then is not a copy.
            AND later.span_s <= earlier.span_s + $clock_slack_s) AS is_copy,
        bool_and(
            later.uptime_s IS NOT NULL AND earlier.uptime_s IS NOT NULL
            OR later.first_at IS NOT NULL AND earlier.first_at IS NOT NULL) AS shares_a_clock
    FROM cited_event AS later
    JOIN cited_event AS earlier ON (earlier.machine, earlier.kind) = (later.machine, later.kind) AND earlier.step < later.step
        AND earlier.code IS NOT DISTINCT FROM later.code AND earlier.logged_address IS NOT DISTINCT FROM later.logged_address
    GROUP BY ALL
)
SELECT
    step, capture_id, event_id, cited_event.component, last_at, latest, coalesce(is_copy, false) AS is_copy,
    CASE
        WHEN previous_step IS NULL THEN true
        WHEN is_copy THEN false
        ELSE coalesce(last_at > previous_until + to_seconds($clock_slack_s), shares_a_clock, true)
    END AS is_news,
    -- In an earlier boot another card may have had this address, or this card another.
    coalesce(logged_address = part.address AND (latest OR EXISTS (
        FROM log_burst AS naming
        WHERE naming.capture_id = cited_event.capture_id AND naming.kind = 'gpu_uuid' AND naming.address = part.address
            AND lower(naming.detail) = lower(part.uuid)
    )), false) AS at_own_place
FROM cited_event
LEFT JOIN earlier_like USING (step, event_id)
LEFT JOIN (SELECT step, component, address, uuid FROM compared_part) AS part USING (step, component)
