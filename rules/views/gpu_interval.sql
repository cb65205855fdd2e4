-- title = "Each unbroken run of readings in which a GPU is in one condition, such as overheating"
-- thresholds.cool_c = 55
-- thresholds.warm_c = 75
-- thresholds.hot_c = 85
-- thresholds.too_hot_c = 92
-- thresholds.memory_too_hot_c = 95
-- thresholds.usual_target_c = 83
-- thresholds.near_c = 3
-- thresholds.full_load_pct = 90
-- thresholds.low_clock_share = 0.45
-- thresholds.near_power_share = 0.85
-- thresholds.lowered_share = 0.98
-- columns_of = ["gpu_state"]
-- [columns]
-- condition = "Its name in the gpu_condition catalog"
-- title = "Its title there, if it goes on the timeline"
-- run = "A number that orders the runs of one condition in a feed"
-- readings = "The feed's readings that show whether the condition holds"
-- samples = "Those in this run"
-- first_clock = "The `clock` of its first reading"
-- last_clock = "The `clock` of its last reading"
-- first_at = "Its first reading, UTC"
-- last_at = "Its last reading, UTC"
-- unordered = "Its readings name no GPU and no time"
-- ongoing = "It lasts to the last of those readings, or is unordered"
-- absent_under_load_since = "A later reading shows the GPU busy and free of the condition"
-- under_load = "The GPU was busy in some reading of it"
-- nth = "Its hottest reading, or else its first, which is the one cited"
-- temp_c = "That reading's core temperature"
WITH
-- Which limits apply to each reading?
reading AS (
    SELECT
        state.* REPLACE (
            card.max_temp_c AS max_temp_c, card.slowdown_temp_c AS slowdown_temp_c,
            card.max_memory_temp_c AS max_memory_temp_c, card.target_temp_c AS target_temp_c,
            card.default_power_limit_w AS default_power_limit_w,
            -- The exporter gives no maximum, so the highest clock seen on this model stands in.
            coalesce(card.max_sm_clock_mhz, max(sm_clock_mhz) OVER alike) AS max_sm_clock_mhz
        ),
        form,
        coalesce(power_limit_w, max(power_w) OVER alike) AS full_power_w
    FROM gpu_state AS state
    JOIN gpu_feature AS card USING (capture_id, component)
    WINDOW alike AS (PARTITION BY capture_id, coalesce(model, component))
),
-- Is it at a thermal limit, and are its thermal flags a sign of trouble?
heat AS (
    SELECT
        *,
        -- nvidia-smi's T.Limit is the margin that is left, not a temperature.
        coalesce(temp_margin_c <= 0, temp_c >= coalesce(max_temp_c, slowdown_temp_c, $too_hot_c))
            AND coalesce(temp_c >= $warm_c, true) AS core_at_limit,
        memory_temp_c >= coalesce(max_memory_temp_c, $memory_too_hot_c) AS memory_at_limit,
        -- Desktop cards boost up to a target and hold it there. Idle ones raise the flag for no reason.
        coalesce(
            coalesce(temp_c < $warm_c, true) AND coalesce(memory_temp_c < $hot_c, true)
                AND coalesce(NOT busy, temp_c < $cool_c)
            OR (form = 'desktop' OR form IS NULL AND target_temp_c IS NOT NULL)
                AND temp_c >= least(target_temp_c, $usual_target_c) - $near_c,
            false) AS thermal_flag_is_normal,
        hw_thermal_slowdown IS true OR hw_slowdown AND coalesce(temp_c >= slowdown_temp_c - $near_c, false)
            AS slowed_by_heat
    FROM reading
),
-- Which conditions hold in it? Each named column is a condition, and NULL means unknown.
condition_flags AS (
    SELECT
        capture_id, component, feed, nth, clock, sampled_at, busy, temp_c, stands_for,
        hw_power_brake AS power_brake,
        coalesce(slowed_by_heat, hw_thermal_slowdown) AS hardware_heat,
        hw_slowdown AND NOT slowed_by_heat AND hw_power_brake IS NOT true AS hardware_unexplained,
        greatest(core_at_limit, memory_at_limit, sw_thermal_slowdown AND NOT thermal_flag_is_normal) AS overheating,
        -- Only data-centre cards report a memory temperature.
        temp_c >= $hot_c AND coalesce(form <> 'desktop', memory_temp_c IS NOT NULL) AS running_hot,
        sw_thermal_slowdown AND thermal_flag_is_normal AS thermal_target,
        sw_power_cap AS power_cap,
        power_limit_w < $lowered_share * default_power_limit_w AS low_power_limit,
        -- At its power limit, a small card runs far below its highest clock by design.
        CASE WHEN utilization_pct >= $full_load_pct THEN
            sm_clock_mhz <= $low_clock_share * max_sm_clock_mhz
            AND coalesce(power_w < $near_power_share * full_power_w, sw_power_cap IS NOT true)
        END AS low_clocks,
        fan_pct = 0 AND coalesce(temp_c >= $hot_c - $near_c, false) AS fan_stopped,
        repair_was_pending AS repair_pending,
        remap_failure AS remap_failed,
        fabric_state IN ('Not Started', 'In Progress')
            OR fabric_state = 'Completed' AND coalesce(fabric_status <> 'Success', false) AS fabric_down
    FROM heat
),
-- The same, with a row for each condition that is known.
observed AS (
    FROM (
        UNPIVOT condition_flags
        ON COLUMNS(* EXCLUDE (capture_id, component, feed, nth, clock, sampled_at, busy, temp_c, stands_for))
        INTO NAME condition VALUE holds
    )
),
-- Which of those rows are of a condition that the feed ever shows?
ever_held AS (
    FROM observed
    SEMI JOIN (FROM observed WHERE holds) USING (capture_id, component, condition, feed)
),
-- Which run is each reading in? Every reading without the condition starts another.
numbered AS (
    SELECT
        *,
        sum((NOT holds)::INTEGER) OVER (series ORDER BY nth) AS run,
        (sum(stands_for) OVER series)::BIGINT AS readings,
        max(nth) OVER series AS last_nth,
        max(if(busy AND NOT holds, nth, 0)) OVER series AS last_busy_without
    FROM ever_held
    WINDOW series AS (PARTITION BY capture_id, component, condition, feed)
),
-- What does each run amount to?
run AS (
    SELECT
        capture_id, component, condition, feed, run, readings,
        sum(stands_for)::BIGINT AS samples,
        min(clock) AS first_clock, max(clock) AS last_clock,
        min(sampled_at) AS first_at, max(sampled_at) AS last_at,
        -- Rows with no name and no time are more likely several GPUs than several moments.
        component = 'unidentified-gpu' AND count(clock) = 0 AS unordered,
        max(nth) = any_value(last_nth) OR unordered AS ongoing,
        max(nth) < any_value(last_busy_without) AND NOT unordered AS absent_under_load_since,
        bool_or(busy) AS under_load,
        first(nth ORDER BY temp_c DESC NULLS LAST, nth) AS nth
    FROM numbered
    WHERE holds
    GROUP BY capture_id, component, condition, feed, run, readings
)
SELECT
    run.*, title, source_id, temp_c,
    coalesce(list_filter([lines[name] FOR name IN cited.split(' ')], lambda n: n IS NOT NULL)[1], line) AS line
FROM run
JOIN gpu_condition USING (condition)
JOIN gpu_state USING (capture_id, component, feed, nth)
