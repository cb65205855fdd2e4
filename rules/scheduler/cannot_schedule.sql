-- title = "Work cannot be scheduled"
-- verdict = "configuration"
-- severity = "info"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["scheduler_listing.work"]
-- why = """\
--     The scheduler finds no node that fits the request. That is a matter of capacity, quota or \
--     placement rules."""
-- action = "Change the request or the rule that the scheduler names, or free the capacity."
-- commands = ["kubectl describe pod -n NAMESPACE POD", "scontrol show job JOB"]
-- overturned_by = "A node lacks GPUs that it should have, or is down."
-- references = [
--     "https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/",
--     "https://slurm.schedmd.com/job_reason_codes.html",
-- ]
WITH explained AS (
    SELECT pod.*, (
        SELECT string_agg(words, '; ' ORDER BY position) FROM scheduler_reason
        WHERE scheduler = 'kubernetes' AND regexp_matches(message, pattern)) AS causes,
        (SELECT list(tag) FROM scheduler_reason WHERE tag IS NOT NULL AND regexp_matches(message, pattern)) AS tags
    FROM pod_trouble AS pod
    WHERE trouble = 'pending'
)
SELECT
    capture_id, component, source_id, line, tags, priority + if(causes IS NULL, 2, 0) AS priority,
    if(causes IS NULL, 'possible', NULL) AS confidence,
    concat('It cannot be scheduled', coalesce(': ' || causes, ': ' || left(message, 160), ', and this listing does not say why'), siblings)
        AS summary
FROM explained
UNION ALL BY NAME
SELECT
    capture_id, 'job/' || min(job_id) OVER alike AS component, cited.source_id, cited.line,
    concat('It cannot start: ', words, ' (', reason, ')', ', like ' || nullif(count(*) OVER alike - 1, 0) || ' more') AS summary
FROM slurm_run
JOIN scheduler_reason ON scheduler = 'slurm' AND blocks AND regexp_matches(reason, pattern)
WHERE state = 'PENDING'
WINDOW alike AS (PARTITION BY capture_id, reason)
