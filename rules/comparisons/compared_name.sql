-- title = """\
--     The serials and UUIDs by which a part can be followed across captures: those that are neither masked \
--     nor shared"""
WITH
-- Each part's UUID and serial, unless it looks masked or made up.
named AS (
    SELECT
        capture_id, component, kind,
        if(regexp_full_match(uuid, '(?i)GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}')
            AND list_unique(string_split(lower(uuid[5:]), '')) > 6
            AND NOT regexp_matches(uuid, '(?i)12345678|0{12}|f{12}|deadbeef'), 'GPU-' || lower(uuid[5:]), NULL) AS uuid,
        if(length(serial) >= 5 AND list_unique(string_split(serial, '')) > 2 AND regexp_matches(serial, '\d')
            AND NOT regexp_matches(serial, '(?i)x{3}|[*?#…<>]|\.\.|12345678|serial'), upper(serial), NULL) AS serial
    FROM component
    SEMI JOIN compared_input USING (capture_id)
    WHERE NOT departed
),
-- How many parts in one capture have each.
counted AS (
    SELECT
        *,
        count(*) OVER (PARTITION BY capture_id, uuid) AS with_uuid,
        count(*) OVER (PARTITION BY capture_id, kind, serial) AS with_serial
    FROM named
)
SELECT
    capture_id, component,
    if(max(with_uuid) OVER same_uuid = 1 AND count(DISTINCT serial) OVER same_uuid <= 1, uuid, NULL) AS uuid,
    if(max(with_serial) OVER same_serial = 1 AND count(DISTINCT uuid) OVER same_serial <= 1, serial, NULL) AS serial
FROM counted
WINDOW same_uuid AS (PARTITION BY uuid), same_serial AS (PARTITION BY kind, serial)
