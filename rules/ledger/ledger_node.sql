-- title = """\
--     The pool: each node that the allocations cover, and its physical GPUs by its inventory or its \
--     scheduler. A node that was idle throughout is in it only if something names it"""
WITH
-- Each node's physical GPUs by its scheduler. Sharing and MIG multiply what a node offers, and can hide that.
scheduled AS (
    SELECT capture_id, node_key(name) AS node, gpus, NULL AS replicas FROM slurm_node
    UNION ALL
    SELECT
        capture_id, node_key(name),
        CASE
            WHEN coalesce(mig_strategy, 'none') <> 'none'
                AND capture_id IN (SELECT capture_id FROM ledger_claim WHERE unit = 'mig') THEN NULL
            WHEN mig_strategy = 'single' AND gpu_capacity > 8 THEN NULL
            ELSE coalesce(gpu_labelled, gpu_capacity // greatest(replicas, 1))
        END,
        nullif(replicas, 0)
    FROM k8s_node
),
-- The nodes on which anything was held.
claimed AS (
    SELECT DISTINCT capture_id, node, origins <> ['allocations CSV'] AS by_scheduler FROM ledger_claim
),
-- The host under analysis.
own AS (
    FROM ledger_host WHERE is_own
),
-- The nodes in the pool.
member AS (
    SELECT capture_id, node FROM claimed
    UNION
    SELECT capture_id, node FROM own WHERE capture_id NOT IN (SELECT capture_id FROM claimed)
    UNION
    -- A cluster's ledger has its idle nodes too.
    SELECT capture_id, node FROM scheduled
    WHERE gpus > 0 AND capture_id IN (
        SELECT capture_id FROM claimed JOIN own USING (capture_id) WHERE by_scheduler AND claimed.node <> own.node)
)
SELECT capture_id, node, coalesce(listed, offered) AS gpus, listed, replicas
FROM member
LEFT JOIN (SELECT capture_id, node, max(gpus) AS listed FROM ledger_host GROUP BY ALL) USING (capture_id, node)
LEFT JOIN (
    SELECT capture_id, node, nullif(max(gpus), 0) AS offered, max(replicas) AS replicas FROM scheduled GROUP BY ALL
) USING (capture_id, node)
