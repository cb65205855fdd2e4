-- title = "Failed I/O and a degraded array fold under the failing drive beside them"
-- thresholds.within_s = 120
WITH
-- Which events do the storage findings cite, and which of those findings show a failing drive?
logged AS (
    SELECT
        draft.*, boot, first_tick, last_tick, device, regexp_matches(draft.component, '^drive/(dm-|md)') AS is_volume,
        rule IN (
            'disk/smart_failed', 'disk/sectors_mounting', 'disk/self_test_failed', 'disk/unreadable_sectors',
            'disk/slow_and_failing', 'disk/dropped', 'disk/link_errors') AS is_diagnosed,
        is_diagnosed OR rule IN ('disk/io_errors', 'disk/slow') AS is_failing
    FROM draft JOIN draft_event USING (capture_id, draft_id) JOIN drive_event USING (capture_id, event_id)
    WHERE rule LIKE 'disk/%' OR rule LIKE 'storage/%'
)
-- The kernel names one drive by its port, its SCSI address and its letter, and the volumes on it by others again.
SELECT effect.draft_id AS effect, cause.draft_id AS cause
FROM logged AS effect
JOIN logged AS cause USING (capture_id, boot)
WHERE cause.is_failing AND NOT cause.is_volume
    AND coalesce(effect.first_tick BETWEEN cause.first_tick - $within_s AND cause.last_tick + $within_s, true)
    AND (
        effect.is_volume
        OR effect.rule = 'storage/filesystem_errors' AND (effect.device = cause.device OR regexp_matches(effect.device, '^(dm-|md)'))
        OR effect.rule = 'disk/io_errors' AND CASE
            WHEN regexp_matches(cause.device, '^ata|:') THEN cause.is_diagnosed AND effect.device LIKE 'sd%'
            ELSE effect.device LIKE 'ata%' AND cause.device LIKE 'sd%' END)
UNION
SELECT effect.draft_id, cause.draft_id
FROM draft AS effect
JOIN draft_event USING (capture_id, draft_id)
JOIN event USING (capture_id, event_id)
JOIN logged AS cause USING (capture_id, boot)
WHERE effect.rule = 'storage/raid_degraded' AND cause.is_failing AND starts_with(details[1], cause.device)
    AND cause.verdict IN ('replace', 'repair')
UNION
-- A RAID card names a bay and SMART names a serial. If each names just one, they are the same drive.
SELECT min(effect.draft_id), min(cause.draft_id)
FROM draft AS effect
JOIN draft AS cause USING (capture_id)
WHERE effect.rule = 'disk/predicted_failure' AND cause.rule = 'disk/smart_failed'
GROUP BY capture_id
HAVING count(*) = 1
