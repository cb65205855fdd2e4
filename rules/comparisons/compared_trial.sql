-- title = "Whether each GPU answered, was under load, or passed a stress test, in each capture"
-- thresholds.loaded_pct = 50
WITH
-- The DCGM runs in which a GPU passed a stress test and failed nothing.
run AS (
    SELECT capture_id, component, source_id
    FROM dcgm_outcome
    GROUP BY ALL
    HAVING bool_or(status = 'pass' AND regexp_matches(test, '(?i)^(diagnostic|targeted.stress)$')) AND NOT bool_or(status = 'fail')
),
-- The tests that each GPU has passed since the previous capture.
passed AS (
    SELECT capture_id, component, 'DCGM''s stress test' AS test
    FROM run
    JOIN source USING (capture_id, source_id)
    JOIN compared_capture AS later USING (capture_id)
    -- A result that an earlier capture held already is no new test.
    WHERE coalesce(started_at > previous_until, NOT EXISTS (
        FROM source AS old JOIN compared_capture AS earlier USING (capture_id)
        WHERE earlier.step < later.step AND old.sha256 = source.sha256))
    UNION ALL
    SELECT capture_id, component, 'Field Diagnostic, as the operator states'
    FROM operator_test
    JOIN compared_capture USING (capture_id)
    WHERE result = 'pass' AND stands AND not_before > previous_until
)
SELECT step, capture_id, component, subject, label, test, is_loaded IS true AS is_loaded, answers IS true AS answers
FROM compared_part
LEFT JOIN (SELECT capture_id, component, max(test) AS test FROM passed GROUP BY ALL) USING (capture_id, component)
LEFT JOIN (
    SELECT
        capture_id, component, bool_or(busy AND utilization_pct >= $loaded_pct) AS is_loaded,
        bool_or(coalesce(temp_c, utilization_pct, power_w) IS NOT NULL) AS answers
    FROM gpu_state
    GROUP BY ALL
) USING (capture_id, component)
WHERE kind = 'gpu' AND in_inventory
