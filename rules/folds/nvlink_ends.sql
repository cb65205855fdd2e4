-- title = "The two ends of one bad NVLink are one fault"
WITH
-- Which GPU is at the far end of each link?
peer AS (
    SELECT DISTINCT capture_id, near.component, far.component AS far_end, link
    FROM nvlink_peer
    JOIN (SELECT capture_id, source_id, name AS gpu, component FROM alias) AS near USING (capture_id, source_id, gpu)
    JOIN (SELECT capture_id, component, address AS peer_address FROM component WHERE kind = 'gpu') AS far
        USING (capture_id, peer_address)
)
SELECT effect.draft_id AS effect, cause.draft_id AS cause
FROM draft AS effect
JOIN peer USING (capture_id, component)
JOIN nvlink_error USING (capture_id, component, link)
JOIN draft AS cause ON (cause.capture_id, cause.component, cause.rule) = (peer.capture_id, far_end, effect.rule)
WHERE effect.rule IN ('nvlink/errors_rising', 'nvlink/error_totals', 'nvlink/few_errors')
    AND value > 0 AND class <> 'ber' AND cause.draft_id < effect.draft_id
