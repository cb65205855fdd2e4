-- title = "Whether the operator stated anything. Facts are optional, so their absence is no gap"
-- [columns]
-- nothing_stated = "The capture has no facts from the operator"
SELECT capture_id, 'host' AS component, capture_id NOT IN (SELECT capture_id FROM operator_fact) AS nothing_stated
FROM capture
