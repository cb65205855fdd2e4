-- title = "Each condition that a GPU was ever in: how long, how often, on how many GPUs, and its hottest reading"
-- site_key = "views/gpu_spell"
-- thresholds.flaps = 3
-- thresholds.lasting_samples = 3
-- thresholds.lasting_share = 0.5
-- columns_of = ["gpu_interval", "gpu_feature", "gpu_state"]
-- [columns]
-- feed = "The feed with most readings in the condition, which gives the counts and the cited reading"
-- intervals = "Its unbroken runs in that feed"
-- samples = "Its readings in that feed"
-- share = "`samples` over `readings`"
-- span_s = "From the first of them to the last"
-- first_at = "Its first reading in any feed, UTC"
-- last_at = "Its last reading in any feed, UTC"
-- ongoing = "It lasts to the end of some feed"
-- under_load = "The GPU was busy in some reading of it"
-- flapping = "It came and went many times"
-- lasting = "It held in enough readings, or a large enough share of them, to be no blip"
-- gpus_with_it = "GPUs that were in this condition, with the same `lasting`"
-- on_every_gpu = "Those are all of the host's GPUs, and more than one"
-- subject = "The component for a finding: host if `on_every_gpu`, and otherwise the GPU"
-- state = "recovered if it is not flapping and the GPU has since been busy without it; otherwise active"
-- extent = "Words for a summary: on how many GPUs, and how long or how often"
-- tense = "A word for a summary: is if ongoing, and otherwise was"
WITH
-- What do the runs of each condition add up to in each feed?
by_feed AS (
    SELECT
        capture_id, component, condition, feed, readings,
        count(*) AS intervals,
        sum(samples) AS samples,
        min(first_at) AS first_at, max(last_at) AS last_at,
        epoch(max(last_clock) - min(first_clock)) AS span_s,
        epoch(max(first_clock) - min(first_clock)) / nullif(count(*) - 1, 0) AS period_s,
        bool_or(ongoing) AS ongoing,
        bool_or(unordered) AS unordered,
        bool_and(absent_under_load_since) AS tested_since,
        bool_or(under_load) AS under_load,
        first(nth ORDER BY temp_c DESC NULLS LAST, nth) AS nth,
        first(line ORDER BY temp_c DESC NULLS LAST, nth) AS line
    FROM gpu_interval
    GROUP BY capture_id, component, condition, feed, readings
),
-- Which feed saw most of it, and was it lasting or flapping there?
main_feed AS (
    SELECT
        * REPLACE (
            min(first_at) OVER feeds AS first_at, max(last_at) OVER feeds AS last_at,
            bool_or(ongoing) OVER feeds AS ongoing, bool_and(tested_since) OVER feeds AS tested_since
        ),
        -- Rows that name no GPU may be several GPUs in turn.
        intervals >= $flaps AND component <> 'unidentified-gpu' AS flapping,
        samples / readings AS share,
        samples >= $lasting_samples OR share >= $lasting_share OR unordered AS lasting,
        [
            CASE WHEN s < 120 THEN format('{:.0f} s', s) WHEN s < 7200 THEN format('{:.0f} min', s / 60)
                WHEN s < 172800 THEN format('{:.0f} h', s / 3600) ELSE format('{:.0f} days', s / 86400) END
            FOR s IN [span_s, period_s]
        ] AS durations
    FROM by_feed
    WINDOW feeds AS (PARTITION BY capture_id, component, condition)
    QUALIFY row_number() OVER (feeds ORDER BY samples DESC, feed) = 1
)
SELECT
    capture_id, component, condition, feed, readings, intervals, samples, share, span_s, first_at, last_at,
    ongoing, under_load, flapping, lasting, source_id, main_feed.line, lines,
    utilization_pct, pstate, gpu_idle, power_w, power_limit_w, card.default_power_limit_w, sm_clock_mhz, reading.max_sm_clock_mhz,
    temp_c, memory_temp_c, temp_margin_c, card.max_temp_c, sw_thermal_slowdown, fabric_state, fabric_status,
    count(*) OVER (PARTITION BY capture_id, condition, lasting) AS gpus_with_it,
    gpus_with_it > 1 AND gpus_with_it >= gpus AS on_every_gpu,
    if(on_every_gpu, 'host', component) AS subject,
    if(tested_since AND NOT flapping, 'recovered', 'active') AS state,
    concat(
        if(on_every_gpu, format(' on all {} GPUs', gpus_with_it), ''),
        CASE
            WHEN flapping THEN concat(', flapping ', intervals, ' times', ', about every ' || durations[2])
            WHEN intervals = 1 AND span_s >= 60 THEN ' for ' || durations[1]
            WHEN samples < readings THEN format(' in {} of {} readings', samples, readings)
        END
    ) AS extent,
    if(ongoing, 'is', 'was') AS tense
FROM main_feed
JOIN gpu_state AS reading USING (capture_id, component, feed, nth)
JOIN gpu_feature AS card USING (capture_id, component)
