-- title = """\
--     Each node's GPUs from one change to the next: held, held whole, failed, failed while held, and \
--     in maintenance. A physical GPU counts once, however many hold it"""
WITH
-- The outages of nodes and GPUs, clipped to the window.
outage AS (
    SELECT outage.* REPLACE (greatest(start_s, open_s) AS start_s, least(end_s, close_s) AS end_s)
    FROM ledger_outage AS outage
    JOIN ledger_window USING (capture_id)
    WHERE outage.start_s < close_s AND coalesce(outage.end_s > open_s, true) AND node IS NOT NULL
),
-- Each time a known GPU was taken, released, lost or restored.
device_change AS (
    SELECT
        capture_id, node, device, unnest([start_s, end_s]) AS at_s, unnest([1, -1]) AS sign,
        1 AS held, (unit = 'gpu')::INTEGER AS whole, 0 AS failed
    FROM ledger_holding WHERE device IS NOT NULL
    UNION ALL
    SELECT capture_id, node, device, unnest([start_s, end_s]), unnest([1, -1]), 0, 0, 1
    FROM outage WHERE device IS NOT NULL
),
-- Whether each such GPU was held, held whole or failed, from one change to the next.
device_span AS (
    SELECT
        capture_id, node, at_s AS start_s, lead(at_s) OVER so_far AS end_s,
        sign(sum(sum(sign * COLUMNS(['held', 'whole', 'failed']))) OVER so_far)
    FROM device_change
    GROUP BY capture_id, node, device, at_s
    WINDOW so_far AS (PARTITION BY capture_id, node, device ORDER BY at_s)
),
-- Those spans, with the holdings and outages that name only a node. A million GPUs stands for all of a node's.
span AS (
    SELECT
        capture_id, node, start_s, end_s, held AS placed, whole, failed, held * failed AS failed_held
    FROM device_span AS counts(capture_id, node, start_s, end_s, held, whole, failed)
    WHERE end_s IS NOT NULL
    UNION ALL BY NAME
    SELECT
        capture_id, node, start_s, end_s, if(unit = 'gpu', units, 0) AS whole, if(unit = 'gpu', units, 0) AS unplaced,
        if(unit = 'gpu', 0, units) AS shares
    FROM ledger_holding WHERE device IS NULL
    UNION ALL BY NAME
    SELECT
        capture_id, node, start_s, end_s, (state = 'failed')::INTEGER AS down,
        if(state = 'maintenance', coalesce(gpus, 1000000), 0) AS planned
    FROM outage WHERE device IS NULL
),
-- Each span as a step up at its start and a step down at its end.
change AS (
    SELECT * EXCLUDE (start_s, end_s), unnest([start_s, end_s]) AS at_s, unnest([1, -1]) AS sign FROM span
),
-- Each node's counts from one change to the next.
level AS (
    SELECT
        capture_id, node, at_s AS start_s, lead(at_s) OVER so_far AS end_s,
        sum(sum(sign * coalesce(COLUMNS('^(placed|unplaced|shares|whole|failed|failed_held|down|planned)$'), 0)))
            OVER so_far AS "\1_now"
    FROM change
    GROUP BY capture_id, node, at_s
    WINDOW so_far AS (PARTITION BY capture_id, node ORDER BY at_s)
)
SELECT
    capture_id, node, start_s, end_s,
    -- GPUs that the records name exist, though the inventory may have lost them.
    CASE WHEN gpus IS NOT NULL THEN greatest(gpus, max(placed_now) OVER (PARTITION BY capture_id, node)) END AS size,
    -- Slots and partitions of no known GPU take the fewest GPUs that could carry them.
    least(size, placed_now + unplaced_now + ceil(shares_now / coalesce(replicas, 1e9))::BIGINT) AS held,
    least(size, whole_now) AS whole,
    if(down_now > 0, coalesce(size, held), least(size, failed_now)) AS failed,
    if(down_now > 0, held, greatest(failed_held_now, held + failed - size)) AS failed_held,
    least(planned_now, coalesce(size - held - failed + failed_held, if(planned_now < 1000000, planned_now, 0))) AS maintenance
FROM level
JOIN ledger_node USING (capture_id, node)
WHERE end_s IS NOT NULL
