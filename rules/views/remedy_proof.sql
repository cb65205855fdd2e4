-- title = "Steps of a remedy that the evidence or the operator shows as done"
-- [columns]
-- kind = "cordon, taint, drain, slurm_drain, slurm_idle, slurm_busy, bug_report, dcgm_pass, or the kind of an operator's fact"
-- done_at = "If set, the step counts only for faults that ended before then"
-- basis = "A sentence that says what shows it"
WITH
-- Which names has the host in its cluster?
own_node AS (
    SELECT capture_id, node AS name FROM cluster_node WHERE is_host
),
-- What did Kubernetes last say of it?
kubernetes AS (
    SELECT DISTINCT ON (capture_id) capture_id, name, cordoned, taints
    FROM k8s_node
    SEMI JOIN own_node USING (capture_id, name)
    ORDER BY capture_id, seen_at DESC NULLS LAST, source_id DESC, line DESC
),
-- Does any listed pod still hold a GPU of each node?
pods AS (
    SELECT capture_id, node AS name, bool_or(gpus IS DISTINCT FROM 0 AND coalesce(phase, '') NOT IN ('Succeeded', 'Failed')) AS busy
    FROM k8s_pod
    GROUP BY ALL
)
SELECT capture_id, 'host' AS component, 'cordon' AS kind, NULL::TIMESTAMP AS done_at, 'Kubernetes shows it cordoned' AS basis
FROM kubernetes WHERE cordoned
UNION ALL
SELECT capture_id, 'host', 'taint', NULL, 'It has this taint' FROM kubernetes WHERE 'gpu-inquest/fault:NoSchedule' IN taints
UNION ALL
SELECT capture_id, 'host', 'drain', NULL, 'It is cordoned, and no pod holds a GPU'
FROM kubernetes JOIN pods USING (capture_id, name) WHERE cordoned AND NOT busy
UNION ALL
SELECT
    capture_id, 'host', unnest(['slurm_drain', if(bool_and(states && ['IDLE', 'DOWN']), 'slurm_idle', 'slurm_busy')]), NULL,
    'Slurm''s listing shows it'
FROM slurm_node
SEMI JOIN own_node USING (capture_id, name)
GROUP BY capture_id
HAVING bool_and(states && ['DRAIN', 'DOWN'])
UNION ALL
SELECT DISTINCT capture_id, 'host', 'bug_report', NULL, 'The input holds one'
FROM source WHERE kind = 'bug_report' AND status <> 'failed_capture'
UNION ALL
-- A power cycle undoes only what came before it; a test's result stands whenever it was run.
SELECT capture_id, component, kind, if(kind = 'power_cycle', not_before, NULL), concat('Stated by the operator: ', words, ', ', day)
FROM operator_test
WHERE component IS NOT NULL AND stands AND result IS DISTINCT FROM 'retest'
UNION ALL
SELECT capture_id, component, 'dcgm_pass', started_at, 'DCGM''s stress test passed after the fault'
FROM dcgm_outcome
JOIN (SELECT capture_id, source_id, started_at FROM source) USING (capture_id, source_id)
WHERE started_at IS NOT NULL
GROUP BY capture_id, component, source_id, started_at
HAVING bool_or(status = 'pass' AND regexp_matches(test, '(?i)^(diagnostic|targeted.stress)$')) AND NOT bool_or(status = 'fail')
