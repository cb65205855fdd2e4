-- title = "Memory readings that name no GPU fold under the only GPU that logged a memory error"
SELECT effect.draft_id AS effect, cause.draft_id AS cause
FROM draft AS effect
JOIN (
    FROM draft
    WHERE rule IN ('xid/memory_error', 'xid/repair_pending', 'xid/contained_error') AND state = 'active'
    QUALIFY min(component) OVER (PARTITION BY capture_id) = max(component) OVER (PARTITION BY capture_id)
) AS cause USING (capture_id)
WHERE effect.component = 'unidentified-gpu' AND cause.component <> effect.component
    AND effect.rule IN ('memory/remap_pending', 'memory/uncorrectable_since_load', 'memory/errors_of_unknown_age', 'memory/past_errors')
