-- title = """\
--     Each GPU's PCIe replays, against DCGM's limit for its link: the fastest reading over the limit, or \
--     else the highest count"""
-- thresholds.per_lane_and_gts = 0.06
-- columns_of = ["gpu_state"]
-- [columns]
-- rollover_line = "The line that gives the rollovers"
-- per_minute = "Replays a minute: the most that the last minute, the reading before or the uptime shows"
-- allowed = "Replays a minute that DCGM allows a link of this width and generation"
-- too_fast = "The rate is above that"
WITH
-- How fast were replays coming at each reading?
with_rate AS (
    SELECT
        capture_id, component, source_id, pcie_replays, pcie_replay_rollovers, max_link_gen, max_link_width,
        coalesce(lines['pcie_replays'], line) AS line,
        lines['pcie_replay_rollovers'] AS rollover_line,
        greatest(
            if(clock IS NULL, NULL, pcie_replays - min(pcie_replays) OVER last_minute),
            (pcie_replays - lag(pcie_replays) OVER in_order)
                / if(clock IS NULL, NULL, greatest(epoch(clock - lag(clock) OVER in_order) / 60, 1)),
            -- The counter is no older than the boot, so this understates the rate.
            if(uptime_s >= 600 AND feed <> 'exporter', pcie_replays / (uptime_s / 60), NULL)
        ) AS per_minute
    FROM gpu_state
    JOIN (SELECT capture_id, uptime_s FROM capture) USING (capture_id)
    WHERE pcie_replays IS NOT NULL
    WINDOW in_order AS (PARTITION BY capture_id, component, feed ORDER BY nth),
        last_minute AS (PARTITION BY capture_id, component, feed ORDER BY clock RANGE INTERVAL 1 MINUTE PRECEDING)
),
-- How many does DCGM allow its link?
with_limit AS (
    SELECT
        *,
        -- An unknown link gets the allowance of Gen5 x16.
        ceil($per_lane_and_gts * coalesce(max(max_link_width) OVER gpu, 16)
            * coalesce([2.5, 5, 8, 16, 32, 64][max(max_link_gen) OVER gpu], 32))::BIGINT AS allowed
    FROM with_rate
    WINDOW gpu AS (PARTITION BY capture_id, component)
)
SELECT *, coalesce(per_minute > allowed, false) AS too_fast
FROM with_limit
QUALIFY row_number() OVER (
    PARTITION BY capture_id, component
    ORDER BY if(too_fast, per_minute, 0) DESC, pcie_replays DESC, source_id, line) = 1
