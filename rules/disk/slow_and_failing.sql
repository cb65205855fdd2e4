-- title = "A drive is slow in the way that failing drives are"
-- verdict = "replace"
-- severity = "critical"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["drive_load.component"]
-- thresholds.short_queue = 2
-- thresholds.disk_ms = 100
-- thresholds.flash_ms = 50
-- thresholds.samples = 3
-- thresholds.busy_pct = 50
-- why = """\
--     A physical drive that stays slow with almost nothing queued, or is slow while it has \
--     unreadable sectors, is spending its time on retries. The figures that decide are ours."""
-- action = "Copy off any data that has no other copy, then replace the drive."
-- commands = ["sudo smartctl -x {drive}"]
-- overturned_by = """\
--     It is a shingled disk under long writes, or it is as fast as its siblings in another \
--     bay."""
-- references = [
--     "man 1 iostat",
--     "torvalds/linux: Documentation/admin-guide/iostats.rst",
--     "https://www.backblaze.com/blog/what-smart-stats-indicate-hard-drive-failures/",
-- ]
WITH judged AS (
    SELECT *, wait_ms / if(queue <= $short_queue, 1, queue) >= if(is_flash, $flash_ms, $disk_ms) AS is_slow FROM drive_load
)
SELECT
    capture_id, drive AS component, source_id, line,
    format('Requests take {:.0f} ms with a queue of {:.1f}', wait_ms, queue)
        || if(has_errors OR has_unreadable, ', and it has media errors', '') AS summary
FROM judged
-- Require real samples: an average since boot is too weak to condemn a drive.
WHERE samples > 0 AND (
    has_unreadable AND wait_ms >= if(is_flash, $flash_ms, $disk_ms)
    OR is_slow AND (has_errors OR is_physical AND samples >= $samples AND busy_pct >= $busy_pct))
