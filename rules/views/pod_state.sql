-- title = "Each pod once, however many listings show it"
-- columns_of = ["k8s_pod"]
-- [columns]
-- cited = "The `source_id` and `line` of its first listing"
WITH
-- Each listing of a pod. kubectl's table for one namespace leaves that out, so it is taken from another listing.
listed AS (
    SELECT * REPLACE (coalesce(namespace, min(namespace) OVER (PARTITION BY capture_id, name)) AS namespace)
    FROM k8s_pod
)
SELECT
    capture_id, namespace, name,
    min({'source_id': source_id, 'line': line}) AS cited,
    max(COLUMNS([
        'uid', 'node', 'phase', 'reason', 'gpus', 'gpu_resource', 'restarts', 'owner', 'image', 'version', 'rank',
        'created_at', 'scheduled_at', 'started_at', 'ended_at', 'failed_at', 'age_s'])),
    arg_max(exit_code, (failed_at, exit_code)) AS exit_code
FROM listed
GROUP BY capture_id, namespace, name
