-- title = "Why DCGM's pass does not clear a GPU that has a fault"
SELECT DISTINCT capture_id, finding_id, 'DCGM''s pass does not clear it' AS heading, 0 AS position, gap AS text
FROM finding
JOIN dcgm_untested USING (capture_id)
SEMI JOIN (FROM dcgm_outcome WHERE status = 'pass') USING (capture_id, component)
WHERE counted AND passed AND verdict IN ('replace', 'repair', 'reset') AND component <> 'host' AND rule NOT LIKE 'dcgm/%'
UNION ALL
SELECT DISTINCT
    capture_id, finding_id, 'DCGM''s pass does not clear it', 1,
    'Its health check says Healthy, but sees only the watches that were set, and only recent minutes'
FROM finding
JOIN component USING (capture_id, component)
SEMI JOIN (FROM dcgm_outcome WHERE origin = 'health' AND status = 'pass' AND component = 'host') USING (capture_id)
WHERE counted AND kind = 'gpu' AND verdict IN ('replace', 'repair', 'reset') AND rule NOT LIKE 'dcgm/%'
