-- title = """\
--     Each compared capture: its machine, its time, and how far back its kernel log reaches. `step` is its \
--     place in the order given"""
WITH
-- Each capture's host name, serial and times.
timed AS (
    SELECT
        step, capture_id, input, host, kernel, uptime_s, serial AS host_serial, trusts_clock,
        nullif(lower(if(regexp_matches(host, '^\d'), host, split_part(host, '.', 1))), 'localhost') AS short_name,
        if(trusts_clock, coalesce(stated_at, collected_at, listed_at - to_seconds(coalesce(utc_offset_s, 0))), NULL) AS taken_at,
        if(trusts_clock, coalesce(taken_at, logged_until), NULL) AS seen_until,
        taken_at - to_seconds(uptime_s) AS booted_at,
        logged_from, coalesce(is_guest, false) AS is_guest
    FROM compared_input
    JOIN capture USING (capture_id)
    LEFT JOIN (FROM compared_name WHERE component = 'host') USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, max(local_time) AS listed_at, bool_or(virtualization IN ('Pass-Through', 'VGPU')) AS is_guest
        FROM gpu_reading
        GROUP BY ALL
    ) USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, min(first_at) FILTER (NOT is_excerpt) AS logged_from, max(last_at) AS logged_until
        FROM log_period
        JOIN source USING (capture_id, source_id)
        WHERE kind = 'kernel_log'
        GROUP BY ALL
    ) USING (capture_id)
),
-- Its machine, numbered by the first capture with the same host name or serial.
identified AS (
    SELECT
        *,
        (SELECT min(other.step) FROM timed AS other
            WHERE other.short_name = timed.short_name OR other.host_serial = timed.host_serial) AS own_machine
    FROM timed
),
-- A capture with neither is taken to be of the machine before it, or else of the first.
placed AS (
    SELECT
        *,
        coalesce(
            last_value(own_machine IGNORE NULLS) OVER (ORDER BY step), min(own_machine) OVER (), 1) AS machine
    FROM identified
)
SELECT
    * EXCLUDE (own_machine, short_name),
    own_machine IS NOT NULL AS is_named,
    coalesce(max(host) OVER whole, 'this host') AS machine_name,
    min(step) OVER whole AS first_step,
    max(step) OVER whole AS last_step,
    lag(step) OVER in_order AS previous_step,
    lag(seen_until) OVER in_order AS previous_until
FROM placed
WINDOW whole AS (PARTITION BY machine), in_order AS (PARTITION BY machine ORDER BY step)
