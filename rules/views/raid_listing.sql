-- title = "Whether a RAID tool's listing was read, or the drives were read with no card in between"
-- [columns]
-- listed = "True if a RAID tool's listing was read; else NULL"
-- no_card = "There is no such listing, and no drive was read through a RAID card"
SELECT capture_id, 'host' AS component, nullif(bool_or(from_tool), false) AS listed, NOT bool_or(from_tool OR behind_card) AS no_card
FROM (
    SELECT capture_id, true AS from_tool, false AS behind_card FROM raid_status
    UNION ALL
    SELECT capture_id, false, coalesce(regexp_matches(device, 'megaraid|cciss|areca'), false) FROM drive_reading)
GROUP BY capture_id
