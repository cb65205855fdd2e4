-- title = "Which drive each SMART reading is about"
-- [columns]
-- drive_line = "The `line` of the `drive_reading`"
SELECT
    alias.capture_id, source_id, try_cast(name[7:] AS BIGINT) AS drive_line,
    coalesce(drive_path.component, alias.component) AS component
FROM alias
LEFT JOIN drive_path ON drive_path.capture_id = alias.capture_id AND list_contains(names, alias.component) AND serials = 1
WHERE name LIKE 'drive@%'
