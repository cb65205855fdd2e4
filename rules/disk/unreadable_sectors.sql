-- title = "A drive cannot read many of its sectors"
-- verdict = "replace"
-- severity = "critical"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["kernel_log"]
-- thresholds.places = 5
-- why = """\
--     A medium error is the drive's own word that it could not recover the data. In many \
--     separate places, it means that the medium is failing. The count that decides is ours."""
-- action = "Copy off any data that has no other copy, then replace the drive."
-- commands = ["sudo smartctl -x {drive}"]
-- overturned_by = """\
--     The sectors were marked bad on purpose, as a RAID card does after a failed rebuild, or \
--     the drive has since been replaced."""
-- references = [
--     "torvalds/linux: block/blk-core.c",
--     "https://www.backblaze.com/blog/what-smart-stats-indicate-hard-drive-failures/",
-- ]
WITH place AS (
    -- Neighbouring sectors share a flaw, so count the distinct megabytes that have a bad sector.
    SELECT capture_id, component, count(DISTINCT try_cast(sector AS HUGEINT) // 2048) AS places
    FROM (SELECT *, unnest(details) AS sector FROM drive_event WHERE kind = 'disk_medium_error' AND NOT is_noise)
    -- A volume or a virtual disk passes on the errors of any number of drives.
    WHERE NOT regexp_matches(device, '^(dm-|md|rbd|x?vd)')
    GROUP BY ALL
)
SELECT capture_id, component, format('It could not read data in {} separate places', places) AS summary, event_id
FROM drive_event
JOIN place USING (capture_id, component)
WHERE kind = 'disk_medium_error' AND places >= $places
