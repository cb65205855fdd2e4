-- title = """\
--     How long each pod or Slurm job waited for a node, or has waited so far. A job's wait starts \
--     when its dependencies are met"""
-- [columns]
-- kind = "job or pod"
-- name = "The job's id, or the pod's NAMESPACE/NAME"
-- gpus = "How many GPUs it asked for"
-- reason = "The scheduler's reason for the wait"
-- queued_at = "When the wait began, UTC"
-- start_at = "When it ended, UTC"
-- waiting = "It is still waiting"
-- wait_s = "How long it waited, or has so far"
-- waited = "The same in words, such as `12 min`"
WITH
-- Slurm jobs and pods, in the same columns.
queued AS (
    SELECT
        capture_id, 'job' AS kind, job_id AS name, gpus, reason, cited, start_at,
        coalesce(eligible_at, submitted_at) AS queued_at, state = 'PENDING' AS waiting, NULL::BIGINT AS age_s
    FROM slurm_run
    UNION ALL
    SELECT
        capture_id, 'pod', concat(namespace || '/', name), gpus, reason, cited, coalesce(scheduled_at, started_at),
        created_at, phase = 'Pending' AND node IS NULL AND scheduled_at IS NULL, age_s
    FROM pod_state
)
SELECT
    capture_id, kind, name, gpus, reason, queued_at, start_at, coalesce(waiting, false) AS waiting,
    cited.source_id, cited.line,
    if(queued.waiting, coalesce(epoch(collected_at) - epoch(queued_at), age_s), epoch(start_at) - epoch(queued_at))
        AS wait_s,
    CASE WHEN wait_s >= 5400 THEN printf('%.1f h', wait_s / 3600) WHEN wait_s >= 0 THEN printf('%.0f min', wait_s / 60) END
        AS waited
FROM queued
JOIN capture USING (capture_id)
WHERE queued.waiting OR wait_s >= 0
