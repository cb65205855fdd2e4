-- title = "Who held which GPU, and when: a row for each workload, GPU and unbroken span"
-- [columns]
-- component = "The GPU; NULL where only the node is known"
-- node = "The node"
-- on_host = "That node is the host under analysis"
-- kind = "pod, job (Slurm) or process (outside both)"
-- namespace = "The pod's namespace"
-- name = "The pod's name, the job's id, or the process's name and pid"
-- container = "The pod's container"
-- pids = "Its processes on that GPU"
-- ranks = "Their NCCL ranks, or else the pod's index in its job"
-- model = "The model that its metrics name"
-- version = "Its version label, or else its image tag"
-- unit = "What it holds: gpu, mig or slot"
-- units = "How many of those"
-- mig_profile = "The MIG profile, such as 1g.5gb"
-- sharing = "exclusive, time-slicing, mps or mig; NULL if unknown"
-- start_at = "When it took the GPU, UTC; NULL if unknown"
-- end_at = "When it let go, UTC; NULL if unknown, or if it still held the GPU at `seen_at`"
-- finished = "It has let go"
-- seen_at = "When it was last seen, UTC"
-- origins = "Which of dcgm-exporter, kubelet, nvidia-smi, Slurm and Kubernetes tell of it"
WITH
-- What each source says a workload held.
claim AS (
    SELECT *, 'dcgm-exporter' AS origin FROM exporter_placement
    UNION ALL BY NAME SELECT *, 'kubelet' AS origin, 'pod' AS kind FROM kubelet_placement
    UNION ALL BY NAME SELECT *, 'nvidia-smi' AS origin FROM process_placement
    UNION ALL BY NAME SELECT *, 'Slurm' AS origin, 'job' AS kind FROM slurm_placement
    UNION ALL BY NAME
    SELECT
        capture_id, cited.source_id, cited.line, 'Kubernetes' AS origin, 'pod' AS kind, namespace, name, node,
        gpus AS units, nullif(regexp_extract(gpu_resource, '\dg[._]\d+gb'), '') AS mig_profile,
        if(ends_with(gpu_resource, 'shared'), '0', NULL) AS slot
    FROM pod_state
    WHERE gpus > 0 AND node IS NOT NULL
),
-- This host's name in the scheduler.
host_node AS (
    SELECT capture_id, min(node) AS node FROM cluster_node WHERE is_host GROUP BY capture_id
),
-- Each claim with its node, start and end filled in from its pod or job.
dated_claim AS (
    SELECT
        claim.* REPLACE (
            coalesce(pod.node, if(origin = 'Slurm', claim.node, host_node.node), claim.node) AS node,
            coalesce(claim.end_at, pod.ended_at, if(claim.origin = 'Slurm', NULL, job.end_at)) AS end_at,
            -- A pod that came back under its old name started after the old span ended.
            coalesce(claim.start_at, CASE
                WHEN first_seen_at IS NULL OR NOT resumed AND coalesce(pod.started_at, job.start_at) <= first_seen_at
                    THEN coalesce(pod.started_at, job.start_at) END, first_seen_at) AS start_at),
        -- Claims of one span share this. It is NULL while the workload still runs.
        coalesce(claim.end_at, pod.ended_at, if(has_ended, claim.start_at, NULL)) AS span_key,
        coalesce(has_ended, pod.phase IN ('Succeeded', 'Failed'), false) AS finished,
        pod.rank AS pod_rank, coalesce(version, nullif(regexp_extract(image, ':([^:/@]+)(@|$)', 1), '')) AS version
    FROM claim
    LEFT JOIN host_node USING (capture_id)
    LEFT JOIN pod_state AS pod ON (pod.capture_id, pod.name, 'pod') = (claim.capture_id, claim.name, kind)
        AND coalesce(pod.namespace = claim.namespace, true) AND coalesce(pod.started_at <= claim.end_at, true)
    LEFT JOIN slurm_run AS job ON (job.capture_id, job_id, 'job') = (claim.capture_id, claim.name, kind)
        AND origin <> 'Slurm' AND claim.end_at IS NULL AND job.state = 'RUNNING'
),
-- How many GPUs, slices or slots each source says the workload held.
counted_claim AS (
    SELECT
        *,
        coalesce(units, count(DISTINCT (slice, slot)) OVER (
            PARTITION BY capture_id, component, kind, namespace, name, span_key, origin)) AS counted
    FROM dated_claim
    -- Drop a claim that names only the node if another names the GPU.
    QUALIFY component IS NOT NULL OR NOT bool_or(component IS NOT NULL)
        OVER (PARTITION BY capture_id, kind, namespace, name, node, if(kind = 'job', start_at, NULL))
),
-- The sources' claims merged into one row for each workload, GPU and span.
span AS (
    SELECT
        capture_id, component, node, kind, namespace, name,
        min(COLUMNS(['container', 'mig_profile', 'start_at', 'pod_rank', 'version'])),
        max(end_at) AS end_at, max(seen_at) AS seen_at, max(counted) AS units,
        bool_or(finished) OR max(end_at) IS NOT NULL AS finished,
        bool_or(slice IS NOT NULL OR mig_profile IS NOT NULL) AS sliced, bool_or(slot IS NOT NULL) AS slotted,
        bool_or(mps) AS mps,
        coalesce(list_sort(list(DISTINCT pid) FILTER (pid IS NOT NULL)), []) AS pids,
        list_sort(list(DISTINCT origin)) AS origins,
        min({'source_id': source_id, 'line': line}) AS cited
    FROM counted_claim
    GROUP BY capture_id, component, node, kind, namespace, name, span_key
),
-- The NCCL ranks that each workload ran on each GPU. In a pod, NCCL prints the pod's name as its host.
nccl_ranks AS (
    SELECT span.capture_id, span.component, kind, name, list_sort(list(DISTINCT job_rank.rank)) AS ranks
    FROM span
    JOIN (SELECT capture_id, component, address FROM component WHERE kind = 'gpu' AND in_inventory) AS gpu
        USING (capture_id, component)
    JOIN job_rank ON job_rank.capture_id = span.capture_id AND coalesce(job_rank.address = gpu.address, true)
        AND (pid IN pids OR job_rank.address IS NOT NULL AND split_part(job_rank.host, '.', 1) = name)
    GROUP BY ALL
),
-- The model that each pod's metrics name.
served_model AS (
    SELECT capture_id, labels['namespace'] AS namespace, labels['pod'] AS name, max(model) AS model
    FROM (SELECT *, coalesce(labels['model_name'], labels['model'] || ':' || labels['version']) AS model FROM metric_series)
    WHERE model IS NOT NULL
    GROUP BY ALL
),
-- How each Kubernetes node shares its GPUs.
node_sharing AS (
    SELECT capture_id, name AS node, max(nullif(sharing, 'none')) AS mode
    FROM k8s_node
    GROUP BY ALL
)
SELECT
    capture_id, component, node,
    coalesce(is_host, component IS NOT NULL) AS on_host,
    kind, namespace, name, container, pids,
    coalesce(ranks, list_filter([pod_rank], lambda rank: rank IS NOT NULL)) AS ranks,
    model, version,
    CASE WHEN slotted OR kind = 'pod' AND mode IS NOT NULL THEN 'slot' WHEN sliced THEN 'mig' ELSE 'gpu' END AS unit,
    units, mig_profile,
    CASE
        WHEN sliced THEN 'mig'
        WHEN mps THEN 'mps'
        WHEN mode IS NOT NULL THEN mode
        -- With neither MIG nor MPS, contexts on one GPU take turns. A process with no known owner
        -- may be a pod's or a job's own, so it is not counted against those.
        WHEN slotted OR component IS NOT NULL AND NOT finished
            AND sum((NOT finished)::INTEGER) OVER (PARTITION BY capture_id, component, kind = 'process') > 1
            THEN 'time-slicing'
        WHEN kind <> 'process' THEN 'exclusive'
    END AS sharing,
    start_at, end_at, finished, coalesce(seen_at, end_at, collected_at) AS seen_at,
    origins, cited.source_id, cited.line
FROM span
JOIN (SELECT capture_id, collected_at FROM capture) USING (capture_id)
LEFT JOIN cluster_node USING (capture_id, node)
LEFT JOIN node_sharing USING (capture_id, node)
LEFT JOIN nccl_ranks USING (capture_id, component, kind, name)
LEFT JOIN served_model USING (capture_id, namespace, name)
