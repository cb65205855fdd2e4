-- title = "The compute processes that nvidia-smi lists on each GPU, with their pods or Slurm jobs"
-- [columns]
-- pid = "Process id"
-- slice = "The MIG slice's instance id"
-- mps = "It runs under MPS"
-- kind = "pod, job, or process if its cgroup shows neither"
-- namespace = "The pod's namespace"
-- name = "The pod's name or UID, the job's id, or the process's name and pid"
WITH
-- The GPU behind each name that a source uses.
gpu_name AS (
    SELECT capture_id, source_id, name AS gpu, component FROM alias
),
-- The pod or Slurm job that each process belongs to.
cgroup AS (
    SELECT
        capture_id, try_cast(split_part(path, '/', 3) AS BIGINT) AS pid,
        max(nullif(replace(regexp_extract(text, 'pod([0-9a-f]{8}[-_][0-9a-f_-]{27})', 1), '_', '-'), '')) AS uid,
        max(nullif(regexp_extract(text, '/job_(\d+)', 1), '')) AS job
    FROM file_line
    WHERE path LIKE '/proc/%/cgroup'
    GROUP BY ALL
)
SELECT
    capture_id, source_id, line, component, pid, gpu_instance::VARCHAR AS slice, contains(type, 'M') AS mps, namespace,
    CASE WHEN uid IS NOT NULL THEN 'pod' WHEN job IS NOT NULL THEN 'job' ELSE 'process' END AS kind,
    coalesce(pod.name, uid, job_id, job,
        concat(max(regexp_replace(process.name, '.*/', '')) OVER (PARTITION BY capture_id, pid) || ' ', 'pid ', pid)) AS name
FROM gpu_process AS process
JOIN gpu_name USING (capture_id, source_id, gpu)
LEFT JOIN cgroup USING (capture_id, pid)
LEFT JOIN (SELECT capture_id, uid, namespace, name FROM pod_state) AS pod USING (capture_id, uid)
LEFT JOIN (SELECT DISTINCT capture_id, raw_id AS job, job_id FROM slurm_run) USING (capture_id, job)
-- A display server (type G) and the MPS server are not workloads.
WHERE type IS DISTINCT FROM 'G' AND NOT contains(coalesce(process.name, ''), 'mps-server')
