-- title = "Each busy GPU beside the busy GPUs of hosts with the same server, GPU model and GPU count"
-- thresholds.least_hosts = 5
-- thresholds.busy_pct = 50
-- columns_of = ["fleet_machine"]
-- [columns]
-- label = "The GPU, in words"
-- temp_c = "Its median temperature while busy"
-- power_w = "Its median power draw"
-- sm_clock_mhz = "Its median SM clock"
-- utilization_pct = "Its median load"
-- source = "The path of the file that it cites"
-- temp_line = "The line of a temperature"
-- temp_text = "That line's text"
-- clock_line = "The line of a clock"
-- clock_text = "That line's text"
-- hosts = "How many hosts its peers are on, its own included"
-- usual_temp_c = "The peers' median temperature"
-- temp_spread = "Their median absolute deviation from it, in degrees"
-- usual_clock_mhz = "The peers' median SM clock"
-- clock_spread = "Their median absolute deviation from it, in MHz"
-- usual_power_w = "The peers' median power draw"
SELECT
    fleet_load.*, host, label, hardware, count(DISTINCT host) OVER peers AS hosts,
    median(temp_c) OVER peers AS usual_temp_c, mad(temp_c) OVER peers AS temp_spread,
    median(sm_clock_mhz) OVER peers AS usual_clock_mhz, mad(sm_clock_mhz) OVER peers AS clock_spread,
    median(power_w) OVER peers AS usual_power_w
FROM fleet_load JOIN fleet_machine USING (capture_id) JOIN fleet_part USING (capture_id, component)
WHERE utilization_pct >= $busy_pct AND model IS NOT NULL
WINDOW peers AS (PARTITION BY hardware, model)
QUALIFY hosts >= $least_hosts
