-- title = "Each dcgm-exporter scrape of a GPU, in the columns that nvidia-smi's readings have"
-- columns_of = ["gpu_reading"]
-- [columns]
-- stamped_at = "When it was scraped, UTC; NULL if the samples have no time"
-- scrape = "For a scrape with no time, its number in the source; otherwise 0"
-- stands_for = "Scrapes that it counts for: itself, and those after it that a long history leaves out"
WITH
-- What did each scrape read, with a column for each signal?
scrape AS (
    PIVOT (FROM gpu_metric_sample WHERE value IS NOT NULL)
    ON signal IN (
        utilization_pct, power_w, power_limit_w, requested_limit_w, default_power_limit_w, pstate, fan_pct, temp_c,
        memory_temp_c, max_temp_c, max_memory_temp_c, slowdown_temp_c, sm_clock_mhz, max_sm_clock_mhz,
        memory_clock_mhz, memory_used_mib, memory_free_mib, memory_total_mib, link_gen, max_link_gen, link_width,
        max_link_width, pcie_replays, clock_reasons, persistence, virtual_mode, compute_mode_code, mig_enabled,
        ecc_enabled, volatile_correctable, lifetime_correctable, volatile_uncorrectable, lifetime_uncorrectable,
        retired_single_bit, retired_double_bit, retirement_pending, remapped_correctable, remapped_uncorrectable,
        remap_failure, remap_pending, sw_thermal_us, fabric_summary)
    USING max(value)
    GROUP BY capture_id, component, source_id, stamped_at, scrape, stands_for
),
-- Which line shows each signal? The last of its series.
last_line AS (
    SELECT
        capture_id, component, source_id, min(line) AS line,
        map_from_entries(list_sort(list((signal, line)))) AS lines
    FROM (
        SELECT
            capture_id, component, source_id, replace(signal, 'requested_limit', 'power_limit') AS signal,
            arg_max(line, (last_value, line)) AS line
        FROM gpu_metric
        GROUP BY ALL
    )
    GROUP BY ALL
),
-- Which samples cite another line, since the last one shows a different value?
own_line AS (
    SELECT
        capture_id, component, source_id, coalesce(epoch(stamped_at), scrape) AS moment,
        map_from_entries(list_sort(list((signal, line)))) AS own_lines
    FROM (
        SELECT
            capture_id, component, source_id, stamped_at, scrape,
            replace(signal, 'requested_limit', 'power_limit') AS signal, arg_max(line, (value, line)) AS line
        FROM gpu_metric_sample
        WHERE line <> last_line AND value IS NOT NULL
        GROUP BY ALL
    )
    GROUP BY ALL
)
SELECT
    capture_id, component, source_id, line, stamped_at, scrape, stands_for,
    if(own_lines IS NULL, lines, map_concat(lines, own_lines)) AS lines,
    coalesce(power_limit_w, requested_limit_w) AS power_limit_w,
    coalesce(memory_total_mib, memory_used_mib + memory_free_mib) AS memory_total_mib,
    -- Every sample is a DOUBLE: measurements stay so, counts become integers, and flags booleans.
    COLUMNS('^(utilization_pct|power_w|default_power_limit_w|fan_pct|.*temp_c|.*_mhz|memory_used_mib)$'),
    COLUMNS('^(pstate|.*link_(gen|width)|pcie_replays|.*correctable|retired_.*|sw_thermal_us)$')::BIGINT,
    COLUMNS('^(persistence|.*_enabled|.*_pending)$') > 0,
    if(remap_failure <= 1, remap_failure > 0, NULL) AS remap_failure,  -- Any other number is no flag.
    -- NVML's enumerations and clock event bits
    ['None', 'Pass-Through', 'VGPU', 'Host VGPU', 'Host VSGA'][virtual_mode::BIGINT + 1] AS virtualization,
    ['Default', 'Exclusive_Thread', 'Prohibited', 'Exclusive_Process'][compute_mode_code::BIGINT + 1]
        AS compute_mode,
    ['Healthy', 'Unhealthy', 'Limited Capacity'][fabric_summary::BIGINT] AS fabric_health,
    (clock_reasons::BIGINT & 1) > 0 AS gpu_idle,
    (clock_reasons::BIGINT & 2) > 0 AS app_clocks_setting,
    (clock_reasons::BIGINT & 4) > 0 AS sw_power_cap,
    (clock_reasons::BIGINT & 8) > 0 AS hw_slowdown,
    (clock_reasons::BIGINT & 16) > 0 AS sync_boost,
    (clock_reasons::BIGINT & 32) > 0 AS sw_thermal_slowdown,
    (clock_reasons::BIGINT & 64) > 0 AS hw_thermal_slowdown,
    (clock_reasons::BIGINT & 128) > 0 AS hw_power_brake,
    (clock_reasons::BIGINT & 256) > 0 AS display_clock_setting
FROM (SELECT *, coalesce(epoch(stamped_at), scrape) AS moment FROM scrape)
JOIN last_line USING (capture_id, component, source_id)
LEFT JOIN own_line USING (capture_id, component, source_id, moment)
