-- title = "Each exported series that has times and feeds a signal"
-- columns_of = ["metric_series"]
-- [columns]
-- metric = "The metric's name"
-- series_key = "A number that the same metric and labels share across files"
-- series = "Its name within its signal, as in `signal_sample`"
-- release = "The version or image that its labels name"
-- ahead_s = "How far its stamps are ahead of UTC"
-- first_s = "Its first sample, in epoch seconds"
-- last_s = "Its last"
-- samples = "How many samples it has"
WITH
-- The metrics that feed a signal, and the one that names each pod's image.
wanted_metric AS (
    SELECT metric FROM signal_metric
    UNION SELECT metric FROM metric_signal
        WHERE signal IN (SELECT signal FROM signal) OR signal LIKE 'nvlink%' OR signal = 'pcie_replays'
    UNION SELECT metric FROM site_progress
    UNION SELECT signal FROM signal  -- A legend or a recording rule may bear a signal's own name.
    UNION SELECT 'kube_pod_container_info'
),
-- Each series of those, with its component, its name within the signal, and its release.
described AS (
    SELECT
        capture_id, source_id, series_id, line, name AS metric, labels, coalesce(component, 'host') AS component,
        -- A long history comes in pages, which repeat each series.
        dense_rank() OVER (ORDER BY capture_id, name, list_sort(map_entries(labels))) AS series_key,
        coalesce(CASE
            WHEN gpu IS NOT NULL THEN 'MIG ' || nullif(labels['GPU_I_ID'], '')
            WHEN name LIKE 'node\_%' ESCAPE '\' THEN
                concat(coalesce(labels['device'], labels['export']), ':' || if(name LIKE '%infiniband%', nullif(labels['port'], '1'), NULL))
            WHEN name LIKE 'container%' THEN labels['pod']
            WHEN name NOT LIKE 'kube%' THEN concat_ws(', ',
                coalesce(labels['model_name'], labels['model'], labels['model_id'], labels['service'], labels['job']),
                coalesce(labels['request_class'], labels['class'], labels['priority'], labels['tier']))
        END, '') AS series,
        if(gpu IS NULL, coalesce(
            labels['model_version'], labels['version'], labels['app_kubernetes_io_version'], labels['revision'],
            labels['release'], labels['image']), NULL) AS release,
        if(local_time, last_stamp - local_epoch(as_utc(last_stamp, 'stated'), zone, utc_offset_s), 0) AS ahead_s
    FROM metric_series
    SEMI JOIN wanted_metric ON metric = name
    JOIN (SELECT capture_id, zone, utc_offset_s FROM capture) USING (capture_id)
    LEFT JOIN (SELECT capture_id, source_id, name AS gpu, component FROM alias) USING (capture_id, source_id, gpu)
    WHERE last_stamp IS NOT NULL AND (gpu IS NOT NULL OR name NOT LIKE 'DCGM%')
        AND NOT regexp_matches(coalesce(labels['device'], ''), '^(lo$|loop|ram|veth|cali|lxc|docker|cni|flannel)')
)
SELECT described.*, first_s - ahead_s AS first_s, last_s - ahead_s AS last_s, samples
FROM described
JOIN (FROM metric_extent WHERE dated) USING (capture_id, source_id, series_id)
