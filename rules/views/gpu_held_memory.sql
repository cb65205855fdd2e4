-- title = "Idle GPUs whose memory is in use while no process is listed"
-- thresholds.least_mib = 2048
-- thresholds.share = 0.2
-- columns_of = ["gpu_state"]
-- [columns]
-- component = "The GPU, or host if several are so"
-- summary = "A sentence that says how much is in use"
-- seen_from_host = "The capture was made on the host, where no container hides processes"
WITH held AS (
    SELECT capture_id, component, source_id, lines, memory_used_mib, memory_total_mib
    FROM gpu_state
    -- Displays, guests and Windows hold memory with no process.
    ANTI JOIN (
        FROM gpu_state
        WHERE utilization_pct > 0 OR process_count > 0 OR display_active OR mig_enabled OR driver_model IS NOT NULL
            OR virtualization ILIKE '%vgpu%'
    ) USING (capture_id, component)
    -- Load with no process on any GPU shows that processes are hidden.
    ANTI JOIN (FROM gpu_state WHERE process_count = 0 AND utilization_pct > 0) USING (capture_id)
    WHERE process_count = 0 AND utilization_pct = 0 AND memory_used_mib >= greatest($least_mib, $share * memory_total_mib)
    QUALIFY row_number() OVER (PARTITION BY capture_id, component ORDER BY source_id, nth) = 1
)
SELECT
    capture_id, source_id, lines,
    if(count(*) OVER host > 1, 'host', component) AS component,
    format('{:.0f} MiB of {:.0f} MiB are in use at idle{}, and no process is listed', memory_used_mib, memory_total_mib,
        if(count(*) OVER host > 1, format(' (one of {} such GPUs)', count(*) OVER host), '')) AS summary,
    -- A bundle, which names the kernel, is made on the host. A paste is often from a container.
    capture_id IN (SELECT capture_id FROM host_reading WHERE kernel IS NOT NULL) AS seen_from_host
FROM held
WINDOW host AS (PARTITION BY capture_id)
