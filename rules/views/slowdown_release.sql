-- title = "Each new version or image that appeared before the end of a slowdown"
-- [columns]
-- slowdown_id = "The slowdown"
-- first_s = "When the version was first seen, in epoch seconds"
-- words = "The change of version, in words"
-- may_lead = "It is of a model that slowed, or of no named model"
WITH
-- The pods that run on this host, or that its own metrics name.
host_pod AS (
    SELECT (capture_id, name) AS pod FROM placement WHERE on_host
    UNION SELECT (capture_id, labels['pod']) FROM signal_series WHERE metric NOT LIKE 'kube%' AND metric NOT LIKE 'node%'
),
-- Each sign of a version: a label on a workload's metrics, or a pod's version or image.
sighting AS (
    SELECT
        capture_id, source_id, line, series, concat(labels['namespace'], '/', labels['container']) AS scope, release, first_s
    FROM signal_series
    WHERE release IS NOT NULL AND if(metric = 'kube_pod_container_info',
        labels['pod'] IS NOT NULL AND (capture_id, labels['pod']) IN (FROM host_pod),
        NOT regexp_matches(metric, '^(node_|kube_|container_)'))
    UNION ALL
    SELECT
        capture_id, source_id, line, coalesce(model, ''), concat(namespace, '/', container, ' pods'), version, epoch(start_at)
    FROM placement
    WHERE on_host AND version IS NOT NULL AND start_at IS NOT NULL
),
-- When each version of each container was first seen.
first_seen AS (
    SELECT capture_id, series, scope, release, min(first_s) AS first_s, min({'source_id': source_id, 'line': line}) AS cited
    FROM sighting
    GROUP BY capture_id, series, scope, release
),
-- The versions that followed another. Two that appear together were running side by side.
rollout AS (
    SELECT *, lag(release) OVER in_order AS earlier
    FROM first_seen
    WINDOW in_order AS (PARTITION BY capture_id, series, scope ORDER BY first_s, release)
    QUALIFY first_s - lag(first_s) OVER in_order > 120
)
SELECT
    capture_id, slowdown_id, rollout.first_s, cited.source_id, cited.line,
    format('release {} followed {}', release, earlier) AS words,
    series = '' OR split_part(series, ', ', 1) IN models AS may_lead
FROM rollout
JOIN slowdown USING (capture_id)
WHERE rollout.first_s <= last_s
