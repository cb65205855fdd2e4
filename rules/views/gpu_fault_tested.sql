-- title = "Faults after which the GPU passed Field Diagnostic or DCGM's stress test, and has not failed again"
-- [columns]
-- event_id = "The fault"
-- line = "The line that shows the pass"
-- by_operator = "The test is a Field Diagnostic that the operator states, and not a run of DCGM"
WITH
-- Which tests did each GPU pass, and when at the earliest?
passed AS (
    SELECT capture_id, component, source_id, line, not_before, true AS by_operator
    FROM operator_test
    WHERE result = 'pass' AND stands
    UNION ALL
    -- Only the collector dates a DCGM run, and levels 1 and 2 put no load on the GPU.
    SELECT capture_id, component, source_id, min(line) FILTER (is_stress), started_at, false
    FROM (
        SELECT *, dcgm_outcome.status = 'pass' AND regexp_matches(test, '(?i)^(diagnostic|targeted.stress)$') AS is_stress
        FROM dcgm_outcome
    )
    JOIN (SELECT capture_id, source_id, started_at FROM source) USING (capture_id, source_id)
    GROUP BY capture_id, component, source_id, started_at
    HAVING bool_or(is_stress) AND NOT bool_or(status = 'fail')
),
-- Which of those came after all of the GPU's faults?
cleared AS (
    SELECT capture_id, component, event_id, source_id, line, by_operator
    FROM gpu_fault
    JOIN passed USING (capture_id, component)
    WHERE family NOT IN ('application', 'cleanup', 'setup') AND (by_operator OR family <> 'notice')
    -- A stress test does not stand in for the reset that a fault asked for.
    QUALIFY bool_and(coalesce(last_at < not_before, false) AND (by_operator OR reset_since))
        OVER (PARTITION BY capture_id, component, source_id, line)
)
SELECT DISTINCT ON (capture_id, event_id) * FROM cleared ORDER BY capture_id, event_id, by_operator DESC, source_id, line
