-- Read the stamps of the lines in log_hit, and move each run of repeats of a message into one log_burst row.
INSERT INTO log_burst BY NAME
WITH matched AS (
    SELECT
        hit.* REPLACE (lower(hit.address) AS address),
        pattern.role, pattern.follows, pattern.gap_s,
        stamp_parts(prefix) AS parts, uptime_in(prefix) AS own_uptime, epoch_in(prefix) AS epoch_us
    FROM log_hit AS hit
    LEFT JOIN log_pattern AS pattern USING (kind)
), stamped AS (
    SELECT
        capture_id, source_id, line, lines, continues, goes_on, kind, role, follows, gap_s,
        left(message, 400) AS message,
        CASE WHEN regexp_matches(address, '^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}')
            THEN regexp_replace(address, '^0*([0-9a-f]{4,}:..:..).*', '\1.0') END AS own_address,
        nullif(subject, '') AS own_subject,
        try_cast(code AS BIGINT) AS code,
        try_cast(pid AS BIGINT) AS pid,
        nullif(nullif(process, ''), '<unknown>') AS process,
        nullif(detail, '') AS detail,
        host_in(prefix) AS host,
        {
            'wall': coalesce(make_timestamp(epoch_us), try_cast(
                concat_ws('-', coalesce(nullif(parts.year, ''), '2000'), coalesce(month_number(parts.month), 0), parts.day)
                || ' ' || replace(parts.time, ',', '.') AS TIMESTAMP)),
            'has_year': epoch_us IS NOT NULL OR parts.year <> '',
            'utc_offset_s': if(epoch_us IS NULL, offset_of(parts.zone), 0),
            'computed': is_computed(prefix),
            'uptime': own_uptime,
            'written': coalesce(
                make_timestamp(epoch_us) || 'Z', nullif(parts.written, ''), printf('[%.6f]', own_uptime))
        } AS own_clock
    FROM matched
), continued AS (
    -- The later lines of a message take the stamp and the address of its first.
    SELECT
        * EXCLUDE (own_clock, own_address, own_subject),
        CASE WHEN lag(kind) OVER in_order = follows AND line - lag(line) OVER in_order <= 3
            THEN coalesce(own_address, lag(own_address) OVER in_order) ELSE own_address END AS address,
        CASE WHEN lag(kind) OVER in_order = follows AND line - lag(line) OVER in_order <= 3
            THEN coalesce(own_subject, lag(own_subject) OVER in_order) ELSE own_subject END AS subject,
        CASE WHEN own_clock.written IS NULL AND follows IS NOT NULL AND line - lag(line) OVER in_order <= 3
            THEN lag(own_clock) OVER in_order ELSE own_clock END AS clock
    FROM stamped
    WINDOW in_order AS (PARTITION BY capture_id, source_id ORDER BY line)
), stepped AS (
    SELECT
        *,
        coalesce(clock.uptime, epoch(clock.wall)) AS seconds,
        clock.uptime - lag(clock.uptime IGNORE NULLS) OVER in_order AS uptime_step_s,
        epoch(clock.wall) - lag(CASE WHEN clock.uptime IS NOT NULL THEN epoch(clock.wall) END IGNORE NULLS)
            OVER in_order AS wall_step_s
    FROM continued
    WINDOW in_order AS (PARTITION BY capture_id, source_id, host ORDER BY line)
), stretched AS (
    -- No burst may reach across anything that could be a reboot.
    SELECT
        *,
        last_value(CASE
            WHEN role = 'boot' OR kind = 'driver_load' OR NOT continues
                AND (uptime_step_s < -1 OR abs(wall_step_s - uptime_step_s) > 30) THEN line END IGNORE NULLS
        ) OVER (PARTITION BY capture_id, source_id ORDER BY line ROWS UNBOUNDED PRECEDING) AS stretch
    FROM stepped
), marked AS (
    SELECT
        *,
        kind = 'edge' OR lag(line) OVER alike IS NULL
            OR coalesce(abs(seconds - lag(seconds) OVER alike) > gap_s, false)
            -- A gap inside a run that log_runs.py has thinned is only the dropped lines.
            AND sum(goes_on::INTEGER - continues::INTEGER) OVER alike <= goes_on::INTEGER - continues::INTEGER AS opens
    FROM stretched
    WINDOW alike AS (
        PARTITION BY capture_id, source_id, stretch, host, kind, address, subject, code, pid, process, detail
        ORDER BY line)
), numbered AS (
    -- No PARTITION BY, which is slow: the first line of each group always opens a burst.
    SELECT
        *,
        last_value(CASE WHEN opens THEN line END IGNORE NULLS) OVER (
            ORDER BY capture_id, source_id, stretch, host, kind, address, subject, code, pid, process, detail, line
            ROWS UNBOUNDED PRECEDING) AS opened_at
    FROM marked
)
SELECT
    capture_id, source_id, host, kind, address, subject, code, pid, process, detail,
    opened_at AS line,
    max(numbered.line) AS last_line,
    sum(numbered.lines) AS lines,
    arg_min_null(message, numbered.line) AS message,
    arg_min_null(clock.written, numbered.line) AS stamp,
    arg_min_null(clock.wall, numbered.line) AS first_wall,
    arg_max(clock.wall, numbered.line) AS last_wall,
    arg_min_null(clock.has_year, numbered.line) AS has_year,
    arg_min_null(clock.computed, numbered.line) AS computed,
    arg_min_null(clock.utc_offset_s, numbered.line) AS utc_offset_s,
    arg_min_null(clock.uptime, numbered.line) AS first_uptime_s,
    arg_max(clock.uptime, numbered.line) AS last_uptime_s,
    arg_min_null(uptime_step_s, numbered.line) AS uptime_step_s,
    arg_min_null(wall_step_s, numbered.line) AS wall_step_s
FROM numbered
GROUP BY capture_id, source_id, host, kind, address, subject, code, pid, process, detail, opened_at;

INSERT INTO source_line BY NAME
SELECT capture_id, source_id, line, text
FROM log_context
SEMI JOIN (
    SELECT capture_id, source_id, unnest(range(line - 2, line + 3)) AS line
    FROM log_burst
    SEMI JOIN log_hit USING (capture_id, source_id, line)
    WHERE kind <> 'edge'
) USING (capture_id, source_id, line);
