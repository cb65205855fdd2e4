-- title = "How each host's last capture differs from its first, or from the first of all if it has only one"
-- thresholds.warmer_c = 8
-- thresholds.like_load_pct = 15
-- thresholds.slower_times = 2
-- thresholds.slower_ms = 1
WITH
-- The two captures to compare for each host.
span AS (
    SELECT if(first_step < step, first_step, 1) AS from_step, step FROM compared_capture WHERE step = last_step AND step > 1
),
-- GPU temperatures at their highest load, and round-trip times.
measured AS (
    SELECT step, place, label, 'temperatures' AS area, unnest(['GPU temperature', 'Memory temperature']) AS name,
        unnest([core_c, memory_c]) AS amount, load_pct
    FROM (
        SELECT
            capture_id, component, max(utilization_pct) AS load_pct,
            arg_max(temp_c, (utilization_pct, temp_c)) AS core_c, arg_max(memory_temp_c, (utilization_pct, memory_temp_c)) AS memory_c
        FROM gpu_state
        WHERE utilization_pct IS NOT NULL
        GROUP BY ALL
    )
    JOIN compared_part USING (capture_id, component)
    UNION ALL
    SELECT step, 'host', machine_name, 'routes', 'Round trip to ' || target, min(avg_ms), 0
    FROM path_probe JOIN compared_capture USING (capture_id)
    GROUP BY ALL
),
-- The settings that differ, and the measurements that differ by enough at a like load.
changed AS (
    SELECT from_step, span.step, new.area, new.name, new.label, old.value AS before, new.value AS after
    FROM span
    JOIN compared_setting AS new USING (step)
    JOIN compared_setting AS old ON (old.step, old.place, old.name) = (from_step, new.place, new.name)
    WHERE old.value <> new.value
    UNION ALL
    SELECT
        from_step, span.step, new.area, new.name, new.label,
        if(new.area = 'routes', format('{:.1f} ms', old.amount), format('{:.0f} C at {:.0f}% load', old.amount, old.load_pct)),
        if(new.area = 'routes', format('{:.1f} ms', new.amount), format('{:.0f} C at {:.0f}% load', new.amount, new.load_pct))
    FROM span
    JOIN measured AS new USING (step)
    JOIN measured AS old ON (old.step, old.place, old.name) = (from_step, new.place, new.name)
    WHERE abs(new.load_pct - old.load_pct) <= $like_load_pct AND if(new.area = 'routes',
        abs(new.amount - old.amount) >= greatest($slower_ms, ($slower_times - 1) * least(new.amount, old.amount)),
        abs(new.amount - old.amount) >= $warmer_c)
)
SELECT from_step, step, area, name, before, after, list(label ORDER BY label) AS parts
FROM changed
GROUP BY ALL
