-- title = "The spans in which dcgm-exporter labels a GPU or a MIG slice with a pod or a Slurm job"
-- thresholds.gap_s = 300
-- [columns]
-- kind = "pod or job"
-- namespace = "The pod's namespace"
-- name = "The pod's name or the job's id"
-- container = "The pod's container"
-- node = "The exporter's host name"
-- slice = "The MIG slice's instance id"
-- mig_profile = "Its profile, such as 1g.5gb"
-- slot = "The share of a shared GPU, from the `vgpu` label"
-- resumed = "The same workload had an earlier span here"
-- first_seen_at = "The span's first sample, UTC"
-- seen_at = "Its last sample, UTC"
-- end_at = "The same, if the export goes on after it; else NULL"
WITH
-- Each GPU series with the workload that its labels name.
labelled AS (
    SELECT
        capture_id, source_id, series_id, line, component, metric_series.name AS metric, local_time,
        -- Prometheus gives `pod` to the exporter's own pod, and renames the workload's.
        if(bool_or(labels['exported_pod'] IS NOT NULL) OVER (PARTITION BY capture_id, source_id), 'exported_', '') AS prefix,
        nullif(coalesce(labels['pod_name'], labels[prefix || 'pod']), '') AS pod,
        coalesce(nullif(labels['hpc_job'], ''), if(contains(pod, 'dcgm'), NULL, pod)) AS holder,
        if(labels['hpc_job'] <> '', 'job', 'pod') AS kind,
        if(kind = 'pod', coalesce(labels['pod_namespace'], labels[prefix || 'namespace']), NULL) AS namespace,
        if(kind = 'pod', coalesce(labels['container_name'], labels[prefix || 'container']), NULL) AS container,
        nullif(labels['GPU_I_ID'], '') AS slice,
        nullif(labels['GPU_I_PROFILE'], '') AS mig_profile,
        nullif(labels['vgpu'], '') AS slot,
        coalesce(labels['Hostname'], labels['hostname']) AS node,
        max(last_stamp) OVER (PARTITION BY capture_id, source_id) AS source_end
    FROM metric_series
    JOIN (SELECT capture_id, source_id, name AS gpu, component FROM alias) USING (capture_id, source_id, gpu)
),
-- One metric's series for each workload and GPU, since all carry the same labels. `holding` numbers them.
chosen AS (
    SELECT *, dense_rank() OVER (ORDER BY capture_id, source_id, component, namespace, holder, slice, slot) AS holding
    FROM (
        FROM labelled
        WHERE holder IS NOT NULL
        QUALIFY metric = min(metric) OVER (PARTITION BY capture_id, source_id, component, namespace, holder))
),
-- The time from each sample to the one before. There may be millions, so they carry no labels.
sample_gap AS (
    SELECT holding, stamp, stamp - lag(stamp) OVER (PARTITION BY holding ORDER BY stamp) AS step_s
    FROM metric_sample
    JOIN (SELECT capture_id, source_id, series_id, holding FROM chosen) USING (capture_id, source_id, series_id)
),
-- Each holding's first and last sample, and its scrape interval.
pace AS (
    SELECT holding, min(stamp) AS first_s, max(stamp) AS last_s, median(nullif(step_s, 0)) AS scrape_s
    FROM sample_gap
    GROUP BY holding
),
-- Where each span starts: at the first sample, or after a long gap.
span_start AS (
    SELECT holding, stamp AS since_s, stamp - step_s AS before_s
    FROM sample_gap
    JOIN pace USING (holding)
    WHERE step_s > greatest($gap_s, 2.5 * scrape_s)
    UNION ALL
    SELECT holding, first_s, NULL FROM pace
),
-- Each holding's labels.
holder_labels AS (
    SELECT
        holding, capture_id, source_id, component, kind, namespace, holder AS name, slice, slot,
        min(COLUMNS(['line', 'container', 'mig_profile', 'node', 'local_time', 'source_end']))
    FROM chosen
    GROUP BY ALL
),
-- Each span's times, and whether it ended before the export did.
span AS (
    SELECT
        holder_labels.* EXCLUDE (holding, source_end), before_s IS NOT NULL AS resumed,
        coalesce(lead(before_s) OVER (PARTITION BY holding ORDER BY since_s), last_s) AS until_s,
        [as_utc(since_s, 'stated'), as_utc(until_s, 'stated')] AS times,
        until_s < source_end - coalesce(1.5 * scrape_s, $gap_s) AS ended
    FROM span_start
    JOIN pace USING (holding)
    JOIN holder_labels USING (holding)
),
-- Those times in UTC, where the export had local time.
utc_span AS (
    SELECT
        span.*,
        list_transform(times, lambda wall:
            if(local_time, as_utc(local_epoch(wall, zone, utc_offset_s), 'inferred'), wall)) AS utc
    FROM span
    JOIN capture USING (capture_id)
)
SELECT
    * EXCLUDE (until_s, times, utc, ended, local_time),
    utc[1] AS first_seen_at, utc[2] AS seen_at, if(ended, utc[2], NULL) AS end_at
FROM utc_span
