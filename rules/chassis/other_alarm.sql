-- title = "Another of the BMC's sensors is in a critical state"
-- verdict = "inconclusive"
-- severity = "warning"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["bmc_coverage.log_or_sensors"]
-- why = """\
--     The standard entry gives only the severity. What the sensor watches is the maker's \
--     choice."""
-- action = "Read the entry in the BMC's own interface, which names the part."
-- commands = ["sudo ipmitool sel elist -v"]
-- overturned_by = "The sensor reads well now."
-- references = ["IPMI 2.0 specification, section 42: Sensor and Event Code Tables"]
SELECT
    capture_id, 'host' AS component, 'The BMC reports ' || text AS summary, event_id, source_id, line,
    CASE WHEN text LIKE 'Chassis%' THEN ['chassis_sensor'] WHEN text LIKE 'Memory%' THEN ['memory_sensor'] END AS tags,
    -- Rank the chassis' summary sensor last, since it only repeats the other sensors.
    if(text ILIKE 'chassis%', 1e9::BIGINT, 0) - position AS priority
FROM bmc_fault
WHERE kind = 'bmc_alarm' AND status = 'open'
