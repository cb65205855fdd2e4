-- title = "DCGM's diagnostic did not start"
-- verdict = "configuration"
-- severity = "warning"
-- confidence = "confirmed"
-- applies_to = "host"
-- needs = ["dcgm_diag"]
-- why = "No test ran, so this says nothing about the GPUs, good or bad."
-- action = "Mend what the message names, and run the diagnostic again."
-- commands = ["systemctl status nvidia-dcgm", "sudo dcgmi diag -r 1"]
-- overturned_by = "The driver itself is down, which stops DCGM too."
-- references = [
--     "https://github.com/NVIDIA/DCGM/issues/94",
--     "https://github.com/aws/containers-roadmap/issues/2555",
-- ]
WITH explained AS (
    SELECT
        capture_id, source_id, line,
        CASE
            WHEN contains(message, 'MIG') THEN 'the MIG layout does not give it a whole GPU'
            WHEN regexp_matches(message, '(?i)plugin|unsupported Cuda version') THEN 'its plugins for this CUDA version are not installed'
            WHEN regexp_matches(message, '(?i)unable to (connect|establish)') THEN 'its host engine is not running or not reachable'
        END AS reason
    FROM dcgm_run_error
    -- The collector tries DCGM on every host. A failure there is a gap in coverage, not a symptom.
    SEMI JOIN (FROM source WHERE outcome IS NULL) USING (capture_id, source_id)
)
SELECT capture_id, 'host' AS component, 'DCGM tested nothing: ' || reason AS summary, source_id, line
FROM explained
WHERE reason IS NOT NULL
