-- title = "Each pod once, however many listings show it"
-- columns_of = ["k8s_pod"]
-- [columns]
-- cited = "The `source_id` and `line` of its first listing"
WITH
-- Each listing of a pod. kubectl's table for one namespace leaves that out, so it is taken from another listing.
listed AS (
    SELECT
        capture_id, name, coalesce(namespace, min(namespace) OVER same_name) AS namespace,
        {'source_id': source_id, 'line': line} AS cited,
        uid, node, phase, reason, gpus, gpu_resource, restarts, owner, image, version, rank,
        created_at, scheduled_at, started_at, ended_at, failed_at, age_s, exit_code,
        count(*) OVER same_name = 1 AS is_alone
    FROM k8s_pod
    WINDOW same_name AS (PARTITION BY capture_id, name)
)
SELECT
    capture_id, namespace, name, min(cited) AS cited,
    max(COLUMNS(* EXCLUDE (capture_id, namespace, name, cited, exit_code, is_alone))),
    arg_max(exit_code, (failed_at, exit_code)) AS exit_code
FROM listed
WHERE NOT is_alone
GROUP BY capture_id, namespace, name
-- Most pods are listed once, and grouping a large cluster's would not fit in memory.
UNION ALL BY NAME
SELECT * EXCLUDE (is_alone) FROM listed WHERE is_alone
