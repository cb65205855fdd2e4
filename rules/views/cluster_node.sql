-- title = "Each node that a scheduler names, and whether it is the host under analysis"
-- [columns]
-- node = "Its name in the scheduler"
-- is_host = "It has the host's short name, or it is the only node and it or the host has no name"
WITH
-- Every node name in the schedulers' listings.
named AS (
    SELECT capture_id, name FROM k8s_node
    UNION SELECT capture_id, node FROM k8s_pod WHERE node IS NOT NULL
    UNION SELECT capture_id, name FROM slurm_node
    UNION SELECT capture_id, unnest(nodes) FROM slurm_run
)
SELECT
    capture_id, name AS node,
    count(*) OVER (PARTITION BY capture_id) = 1 AND (host IS NULL OR name = '(unnamed)')
        OR coalesce(lower(split_part(name, '.', 1)) = lower(split_part(host, '.', 1)), false) AS is_host
FROM named
JOIN capture USING (capture_id)
