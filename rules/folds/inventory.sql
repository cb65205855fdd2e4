-- title = "GPUs that are missing from the count because they are known to have dropped out"
WITH
-- Which GPUs have an active fault and are missing from the inventory?
dropped AS (
    SELECT capture_id, draft_id, component
    FROM draft
    JOIN component USING (capture_id, component)
    WHERE kind = 'gpu' AND NOT in_inventory AND NOT departed AND state = 'active' AND verdict IN ('replace', 'repair', 'reset')
)
SELECT effect.draft_id AS effect, dropped.draft_id AS cause
FROM draft AS effect
JOIN inventory_count AS counted ON (counted.capture_id, counted.position::VARCHAR) = (effect.capture_id, effect.key)
JOIN dropped ON dropped.capture_id = effect.capture_id
WHERE effect.rule = 'inventory/part_missing' AND counted.kind = 'gpu'
QUALIFY count(DISTINCT dropped.component) OVER (PARTITION BY effect.draft_id) >= quantity - found
