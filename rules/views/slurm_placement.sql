-- title = "The GPUs that each Slurm job was given, on each of its nodes"
-- [columns]
-- component = "The GPU; NULL where only the node is known"
-- name = "The job's id"
-- node = "The node"
-- start_at = "When the job started, UTC"
-- end_at = "When it ended, UTC"
-- has_ended = "It is no longer running, completing or suspended"
-- units = "How many GPUs, slices or slots the row stands for"
-- mps = "It asked for a share under MPS"
-- slot = "`0` if it has a shard or an MPS share; else NULL"
-- mig_profile = "The MIG profile that it asked for, such as 1g.5gb"
WITH
-- Each job that was given GPUs, once for each of its nodes.
job_node AS (
    SELECT *, unnest(nodes) AS node, gpus // greatest(node_count, 1) AS gpus_per_node
    FROM slurm_run
    WHERE gpus > 0 AND state <> 'PENDING' AND (start_at IS NOT NULL OR state <> 'CANCELLED')
),
-- This host's name in the scheduler.
host_node AS (
    SELECT capture_id, min(node) AS node FROM cluster_node WHERE is_host GROUP BY capture_id
),
-- This host's GPUs.
gpu AS (
    SELECT capture_id, component, gpu_index, count(*) OVER (PARTITION BY capture_id) AS host_gpus
    FROM component
    WHERE kind = 'gpu' AND in_inventory
)
SELECT
    job.capture_id, cited.source_id, cited.line, component, job_id AS name, job.node, start_at, end_at,
    if(component IS NULL, gpus_per_node, 1) AS units,
    state NOT IN ('RUNNING', 'COMPLETING', 'SUSPENDED') AS has_ended, gpu_type = 'mps' AS mps,
    if(gpu_type IN ('shard', 'mps'), '0', NULL) AS slot, nullif(regexp_extract(gpu_type, '\dg\.\d+gb'), '') AS mig_profile
FROM job_node AS job
LEFT JOIN host_node USING (capture_id)
LEFT JOIN gpu ON gpu.capture_id = job.capture_id AND job.node = host_node.node
    -- Slurm's indexes count slices, not GPUs, under MIG.
    AND NOT regexp_matches(coalesce(gpu_type, ''), '\dg\.\d+gb|^shard$|^mps$')
    -- With no indexes, the GPUs are known only if the job took all of them.
    AND coalesce(gpu_index::VARCHAR IN string_split(gpu_indexes[job.node], ','), gpus_per_node = host_gpus)
