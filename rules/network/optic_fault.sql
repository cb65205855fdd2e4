-- title = "A cable, transceiver or adapter is outside its limits"
-- verdict = "repair"
-- severity = "warning"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["kernel_log"]
-- thresholds.dark_dbm = -30
-- why = """\
--     The module or adapter itself reports heat, a bad cable or light levels past its own \
--     alarm limits. It shuts the link to protect itself."""
-- action = """\
--     For heat, check the airflow over the adapter. Otherwise clean or swap the cable and \
--     transceiver."""
-- overturned_by = "The port is unused, and the module is only parked in it."
-- references = [
--     "torvalds/linux: drivers/net/ethernet/mellanox/mlx5/core/events.c",
--     "man 8 ethtool",
-- ]
SELECT
    capture_id, component, event_id, NULL AS source_id, NULL AS line,
    concat(title, ': ' || lower(details[-1])) AS summary
FROM event
WHERE kind IN ('net_module_error', 'net_adapter_hot')
UNION ALL
SELECT
    capture_id, 'port/' || port, NULL, source_id, line,
    format('{} is {}, outside its limits of {} to {}', measure, if(highest > high_limit, highest, lowest), low_limit, high_limit)
FROM optic_reading
-- No light at all is an unused lane or port, which the rules on link state judge.
WHERE highest > high_limit OR lowest < low_limit AND lowest > $dark_dbm AND NOT regexp_matches(measure, '(?i)bias')
