-- title = "Xids that follow from the gravest one in their episode, or from a fault at the other end of a link"
WITH
-- Which faults follow from another event, and which key marks their findings?
follower AS (
    SELECT capture_id, event_id, lead_event_id AS cause_event_id, effect_of AS mark FROM gpu_fault WHERE effect_of <> ''
    UNION ALL
    SELECT capture_id, event_id, origin_event_id, ' echo' FROM gpu_fault_echo
)
SELECT DISTINCT effect.draft_id AS effect, cause.draft_id AS cause
FROM draft AS effect
JOIN draft_event AS own USING (draft_id, capture_id)
JOIN follower USING (capture_id, event_id)
JOIN draft_event AS cause ON (cause.capture_id, cause.event_id) = (own.capture_id, cause_event_id)
WHERE effect.key IN (mark, mark || ' echo')
