-- title = "The NVLinks on each GPU's row of the topology matrix"
-- [columns]
-- nvlinks = "The sum of the row's NV# counts"
-- peers = "The GPUs that it reaches by NVLink"
SELECT capture_id, component, source_id, line, sum(nvlinks) AS nvlinks, sum((nvlinks > 0)::INTEGER) AS peers
FROM gpu_path
JOIN (SELECT capture_id, source_id, name AS gpu, component FROM alias) USING (capture_id, source_id, gpu)
GROUP BY capture_id, component, source_id, line
QUALIFY row_number() OVER (PARTITION BY capture_id, component ORDER BY source_id DESC, line DESC) = 1
