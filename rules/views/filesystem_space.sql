-- title = "Each file system that can fill up, once however often it is mounted"
-- columns_of = ["filesystem_usage"]
SELECT DISTINCT ON (capture_id, resource, size, available)
    capture_id, source_id, line, 'filesystem/' || mount AS component, resource, available, used_pct
FROM filesystem_usage
-- Images are always full.
WHERE size > 0 AND used_pct IS NOT NULL
    AND coalesce(type, '') NOT IN ('squashfs', 'iso9660', 'udf', 'erofs', 'efivarfs', 'devtmpfs', 'devfs')
    AND NOT regexp_matches(device, '^(/dev/sr\d|efivarfs|devfs|composefs|squashfuse|snapfuse)|AppImage')
    AND NOT (device LIKE '/dev/loop%' AND type IS NULL AND available = 0)
    AND NOT regexp_matches(mount, '^/(snap|var/lib/snapd|sys|proc|cdrom|rofs|run/credentials)(/|$)')
ORDER BY capture_id, resource, size, available, length(mount), mount, source_id, line
