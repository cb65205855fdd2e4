-- title = "Timed readings that came from no exporter: step logs, nvidia-smi, sysstat, /proc and /sys"
-- [columns]
-- origin = "steps, undated steps, nvidia-smi, sysstat or proc"
-- metric = "A signal's name, or node_exporter's name for the counter"
-- series = "The device, port or log; else empty"
-- mode = "The CPU mode, for node_cpu_seconds_total"
-- tick = "Its time in epoch seconds; in a log with no times, seconds from its start"
-- value = "The reading, in that metric's unit"
WITH
-- Each step of a training log, with its duration and throughput.
step AS (
    SELECT
        capture_id, source_id, line, sequence_length, progress_per_s,
        concat(parse_filename(path), ' rank ' || rank) AS series,
        local_epoch(wall, zone, utc_offset_s) AS stamp,
        2 * count(wall) OVER log > count(*) OVER log AS dated,
        training_step.step - lag(training_step.step) OVER in_order AS steps,
        coalesce(duration_s, if(steps > 0, epoch(wall - lag(wall) OVER in_order) / steps, NULL)) AS seconds,
        -- Throughput comes first, since a growing batch lengthens steps and slows nothing.
        coalesce(samples_per_s, batch_size / nullif(seconds, 0)) AS throughput
    FROM training_step
    JOIN (SELECT capture_id, source_id, path FROM source) USING (capture_id, source_id)
    JOIN (SELECT capture_id, zone, utc_offset_s FROM capture) USING (capture_id)
    WINDOW log AS (PARTITION BY capture_id, source_id, rank), in_order AS (log ORDER BY line)
),
-- The lines of /proc and /sys that the collector sampled, split into numbers.
sampled_line AS (
    SELECT
        capture_id, source_id, line, path, text, epoch(sampled_at) AS tick,
        regexp_split_to_array(trim(text), '\s+') AS cell, try_cast(cell AS DOUBLE[]) AS amount
    FROM file_line
    WHERE sampled_at IS NOT NULL AND regexp_matches(path, '^/proc/(stat|vmstat|diskstats|pressure/.*)$|/(counters|statistics)/')
),
-- Their counters, under node_exporter's names and in its units.
kernel_counter AS (
    SELECT
        capture_id, source_id, line, tick, 'proc' AS origin,
        CASE WHEN path = '/proc/diskstats' THEN cell[3] WHEN path LIKE '/sys/%' THEN
            concat(split_part(path, '/', 5), ':' || nullif(nullif(regexp_extract(path, '/ports/(\d+)/', 1), '1'), '')) END AS series,
        unnest(CASE
            WHEN cell[1] = 'cpu' THEN [
                {'metric': 'cpu_seconds_total', 'mode': mode, 'value': amount[nth + 1] / 100}
                FOR mode, nth IN ['user', 'nice', 'system', 'idle', 'iowait', 'irq', 'softirq', 'steal']]
            WHEN cell[1] LIKE 'pswp%' THEN [('vmstat_' || cell[1], NULL, amount[2])]
            WHEN path LIKE '/proc/pressure/%' THEN [(
                format('pressure_{}_{}_seconds_total', path[16:], if(cell[1] = 'some', 'waiting', 'stalled')), NULL,
                try_cast(split_part(text, 'total=', 2) AS DOUBLE) / 1e6)]
            WHEN path = '/proc/diskstats' THEN [
                ('disk_reads_completed_total', NULL, amount[4]), ('disk_read_bytes_total', NULL, amount[6] * 512),
                ('disk_read_time_seconds_total', NULL, amount[7] / 1e3), ('disk_writes_completed_total', NULL, amount[8]),
                ('disk_written_bytes_total', NULL, amount[10] * 512), ('disk_write_time_seconds_total', NULL, amount[11] / 1e3),
                ('disk_io_time_weighted_seconds_total', NULL, amount[14] / 1e3)]
            WHEN path LIKE '/sys/%' THEN [(MAP {
                'symbol_error': 'infiniband_symbol_error', 'port_rcv_errors': 'infiniband_port_errors_received',
                'link_error_recovery': 'infiniband_link_error_recovery', 'link_downed': 'infiniband_link_downed',
                'port_xmit_discards': 'infiniband_port_discards_transmitted', 'port_xmit_wait': 'infiniband_port_transmit_wait',
                'rx_errors': 'network_receive_errs', 'rx_dropped': 'network_receive_drop', 'tx_bytes': 'network_transmit_bytes'
            }[parse_filename(path)] || '_total', NULL, amount[1])]
        END, recursive := true)
    FROM sampled_line
),
-- Each step's best measure of progress, and its sequence length.
step_reading AS (
    SELECT
        capture_id, source_id, line, series, if(dated, 'steps', 'undated steps') AS origin,
        -- In a log with no times, the steps' durations are added up to make a clock.
        if(dated, stamp, sum(coalesce(seconds * greatest(steps, 1), 60))
            OVER (PARTITION BY capture_id, source_id, series ORDER BY line)) AS tick,
        unnest([
            CASE WHEN progress_per_s IS NOT NULL THEN 'progress_per_s' WHEN throughput IS NULL THEN 'step_time_s' ELSE 'samples_per_s' END,
            'sequence_length']) AS metric,
        unnest([coalesce(progress_per_s, throughput, seconds), sequence_length]) AS value
    FROM step
),
-- nvidia-smi's readings, a row for each measure.
nvidia_smi_reading AS (
    SELECT
        capture_id, source_id, line, component, 'nvidia-smi' AS origin, epoch(clock) AS tick,
        unnest(['utilization_pct', 'power_w', 'power_limit_w', 'temp_c', 'memory_temp_c', 'sm_clock_mhz', 'memory_used_mib']) AS metric,
        unnest([utilization_pct, power_w, power_limit_w, temp_c, memory_temp_c, sm_clock_mhz, memory_used_mib]) AS value
    FROM gpu_state
    WHERE feed = 'nvidia-smi'
),
-- The same for each disk's samples from iostat or sar.
disk_reading AS (
    SELECT
        capture_id, source_id, line, device AS series, 'sysstat' AS origin, local_epoch(wall, zone, utc_offset_s) AS tick,
        unnest(['disk_wait_ms', 'disk_queue', 'disk_read_mb_s', 'disk_write_mb_s']) AS metric,
        unnest([if(iops = 0, NULL, wait_ms), queue, read_kib_s * 0.001024, write_kib_s * 0.001024]) AS value
    FROM disk_sample
    JOIN capture USING (capture_id)
    WHERE NOT averaged
),
-- The same for the host's samples from vmstat, iostat or sar.
cpu_and_memory_reading AS (
    SELECT
        capture_id, source_id, line, 'sysstat' AS origin, local_epoch(wall, zone, utc_offset_s) AS tick,
        unnest(['cpu_busy_pct', 'iowait_pct', 'steal_pct', 'swap_mb_s', 'available_pct']) AS metric,
        unnest([100 - idle_pct - iowait_pct, iowait_pct, steal_pct, (swap_in_kib_s + swap_out_kib_s) * 0.001024, available_pct]) AS value
    FROM host_sample
    JOIN capture USING (capture_id)
    WHERE NOT averaged
),
-- All of them together.
reading AS (
    SELECT * REPLACE ('node_' || metric AS metric) FROM kernel_counter
    UNION ALL BY NAME FROM step_reading
    UNION ALL BY NAME FROM nvidia_smi_reading
    UNION ALL BY NAME FROM disk_reading
    UNION ALL BY NAME FROM cpu_and_memory_reading
)
SELECT * REPLACE (coalesce(component, 'host') AS component, coalesce(series, '') AS series)
FROM reading
WHERE metric IS NOT NULL AND tick BETWEEN 0 AND 7e9 AND value BETWEEN 0 AND 1e18
