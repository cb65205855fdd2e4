-- title = """\
--     The pool's GPU-hours. At each moment a GPU is held, failed, in maintenance or idle. Idle GPUs \
--     fill the reserve first; of the rest, as many as queued work asked for are stranded"""
WITH
-- How many nodes and GPUs the pool has. One node of unknown size makes the GPU count unknown.
pool AS (
    SELECT capture_id, count(*) AS nodes, if(count(size) = count(*), sum(size), NULL) AS counted_gpus
    FROM (
        SELECT capture_id, node, coalesce(max(size), max(gpus)) AS size
        FROM ledger_node LEFT JOIN ledger_node_span USING (capture_id, node)
        GROUP BY ALL
    )
    GROUP BY capture_id
),
-- When work waited for GPUs, and for how many. A job held back by its owner, start time or dependency wants none yet.
queued AS (
    SELECT
        capture_id, epoch(queued_at) AS start_s, epoch(queued_at) + wait_s AS end_s,
        if(waiting AND regexp_matches(coalesce(reason, ''), 'Dependency|Held|BeginTime|SchedulingGated'), 0, gpus) AS wanted
    FROM queue_wait
    WHERE gpus > 0 AND queued_at IS NOT NULL AND capture_id NOT IN (SELECT capture_id FROM ledger_claim WHERE queued_s > 0)
    UNION ALL
    SELECT capture_id, queued_s, start_s, 1 FROM ledger_claim WHERE queued_s <= start_s
    QUALIFY unit = 'gpu' OR row_number() OVER (PARTITION BY capture_id, holder, node, device, start_s ORDER BY queued_s) = 1
),
-- Everything that lasts from a start to an end: node states, waits, pool-wide maintenance and the window itself.
span AS (
    SELECT * EXCLUDE (node, size) FROM ledger_node_span
    UNION ALL BY NAME FROM queued
    UNION ALL BY NAME SELECT capture_id, start_s, end_s, gpus AS planned FROM ledger_outage WHERE node IS NULL
    UNION ALL BY NAME SELECT capture_id, open_s AS start_s, close_s AS end_s FROM ledger_window
),
-- Each span as a step up at its start and a step down at its end, clipped to the window.
change AS (
    SELECT span.*, unnest([greatest(start_s, open_s), least(end_s, close_s)]) AS at_s, unnest([1, -1]) AS sign
    FROM span
    JOIN ledger_window USING (capture_id)
    WHERE start_s < close_s AND coalesce(end_s > open_s AND end_s > start_s, true)
),
-- How many GPUs were in each state from one change to the next.
level AS (
    SELECT
        capture_id, lead(at_s) OVER so_far - at_s AS seconds,
        sum(sum(sign * coalesce(COLUMNS('^(held|whole|failed|failed_held|maintenance|wanted|planned)$'), 0)))
            OVER so_far AS "\1_now"
    FROM change
    GROUP BY capture_id, at_s
    WINDOW so_far AS (PARTITION BY capture_id ORDER BY at_s)
),
-- The same with the pool's size, which is unknown if the site states fewer GPUs than were held at once.
sized AS (
    SELECT
        *, max(held_now) OVER (PARTITION BY capture_id) AS peak,
        if(stated_gpus < peak, NULL, coalesce(stated_gpus, counted_gpus)) AS gpus
    FROM level
    JOIN ledger_terms USING (capture_id)
    LEFT JOIN pool USING (capture_id)
),
-- The free GPUs divided into maintenance, reserve, stranded and the rest.
split AS (
    SELECT
        *, greatest(gpus - held_now - failed_now + failed_held_now, 0) AS free,
        least(free, maintenance_now + planned_now) AS in_maintenance, free - in_maintenance AS idle,
        least(idle, reserve_gpus) AS reserve, least(idle - reserve, wanted_now) AS stranded
    FROM sized
),
-- The GPU-hours in each state.
gpu_hours AS (
    SELECT
        capture_id, nodes, gpus, peak,
        hours(sum(seconds * gpus)) AS capacity_h, hours(sum(seconds * held_now)) AS held_h,
        hours(sum(seconds * whole_now)) AS whole_h, hours(sum(seconds * failed_now)) AS failed_h,
        hours(sum(seconds * failed_held_now)) AS failed_held_h, hours(sum(seconds * in_maintenance)) AS maintenance_h,
        hours(sum(seconds * idle)) AS idle_h, hours(sum(seconds * reserve)) AS reserve_h,
        hours(sum(seconds * stranded)) AS stranded_h, hours(sum(seconds * (idle - reserve - stranded))) AS no_demand_h
    FROM split
    GROUP BY capture_id, nodes, gpus, peak
),
-- How many nodes have a kernel log that covers the whole window.
logged_nodes AS (
    SELECT host.capture_id, count(DISTINCT node) AS watched_nodes
    FROM ledger_host AS host
    JOIN ledger_node USING (capture_id, node)
    JOIN ledger_window USING (capture_id)
    JOIN capture ON capture.capture_id = host_id
    JOIN (FROM source JOIN log_period USING (capture_id, source_id)) AS log ON log.capture_id = host_id
    WHERE kind = 'kernel_log' AND NOT is_excerpt
        AND epoch(first_at) <= open_s AND epoch(greatest(last_at, collected_at)) >= close_s
    GROUP BY ALL
)
SELECT
    capture_id, nodes, gpus, peak, capacity_h AS capacity_gpu_hours,
    knows_held AND gpus IS NOT NULL AS knows_idle,
    knows_idle AND has_queue IS NOT NULL AS knows_queue,
    -- Zero failed hours is claimed only if every node's kernel log could have shown a failure.
    coalesce(failed_h > 0 OR nodes = watched_nodes AND undated IS NULL, false) AS knows_failed,
    if(knows_held, held_h, NULL) AS allocated_gpu_hours,
    if(knows_held, whole_h, NULL) AS device_hours,
    if(knows_failed, failed_h, NULL) AS failed_gpu_hours,
    if(knows_failed AND knows_held, failed_held_h, NULL) AS failed_allocated_gpu_hours,
    if(gpus IS NULL, NULL, maintenance_h) AS maintenance_gpu_hours,
    if(knows_idle, idle_h, NULL) AS idle_gpu_hours,
    if(knows_idle, reserve_h, NULL) AS reserve_gpu_hours,
    if(knows_queue, stranded_h, NULL) AS stranded_gpu_hours,
    if(knows_queue, no_demand_h, NULL) AS no_demand_gpu_hours
FROM gpu_hours
JOIN ledger_window USING (capture_id)
LEFT JOIN logged_nodes USING (capture_id)
LEFT JOIN (SELECT DISTINCT capture_id, true AS has_queue FROM queued) USING (capture_id)
LEFT JOIN (
    SELECT DISTINCT capture_id, true AS undated FROM ledger_outage WHERE state = 'failed' AND start_s IS NULL
) USING (capture_id)
