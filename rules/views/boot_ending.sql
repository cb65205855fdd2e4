-- title = "Each boot that `last` lists, and whether the one before it was shut down"
-- [columns]
-- after_crash = "The boot before it ended with no shutdown"
-- started_at = "When it started, UTC"
SELECT
    capture_id, 'host' AS component, source_id, line, coalesce(after_crash, false) AS after_crash,
    as_utc(first_clock, wall_basis) AS started_at
FROM boot_record
JOIN (SELECT capture_id, source_id, line, first_clock, wall_basis FROM dated_burst) USING (capture_id, source_id, line)
WHERE list_kind = 'last'
