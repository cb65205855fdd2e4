-- title = "Work failed, and the scheduler does not say why"
-- verdict = "inconclusive"
-- severity = "info"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["scheduler_listing.work"]
-- why = "An exit code does not tell a bug from a hardware fault."
-- action = "Read its log, and the kernel log of its nodes at the time that it ended."
-- overturned_by = "Its log shows an error of its own."
-- references = [
--     "https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/",
--     "https://slurm.schedmd.com/job_state_codes.html",
-- ]
SELECT
    capture_id, source_id, line, happened_at AS first_at, happened_at AS last_at,
    -- Merge the jobs that coincide with no event into one finding, since each would say the same.
    if(kind = 'job' AND NOT coincides, min(component) OVER alike, component) AS component,
    concat('It failed', ' with ' || ending, siblings,
        if(kind = 'job' AND NOT coincides, ' (one of ' || nullif(count(*) OVER alike, 1) || ' failed jobs)', NULL)) AS summary
FROM failed_work
WHERE state = 'FAILED' AND (coincides OR NOT logged)
WINDOW alike AS (PARTITION BY capture_id, kind, coincides)
