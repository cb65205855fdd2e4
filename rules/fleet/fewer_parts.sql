-- title = "A host has fewer GPUs or memory modules than its like"
-- verdict = "inconclusive"
-- severity = "warning"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["fleet_part_count.fitted"]
-- thresholds.agreeing_share = 0.8
-- why = """\
--     A part that is dead at power-on leaves no error. It only fails to appear, which shows \
--     beside hosts that were built the same."""
-- action = """\
--     Compare with the purchase record. If the part is fitted, reseat it; if not, state the \
--     host's inventory in the site file."""
-- overturned_by = "It was built with fewer."
-- references = [
--     "https://docs.nvidia.com/deploy/gpu-debug-guidelines/",
-- ]
SELECT
    capture_id, concat_ws(' ', host, parts) AS key, true AS is_cause, format('{}: {}', parts, fitted) AS detail,
    format('{} shows {} of the {} {} that {} like hosts have', host, fitted, usual, parts, usual_hosts) AS summary
FROM fleet_part_count
WHERE fitted < usual AND usual_hosts >= $agreeing_share * hosts
    -- Where the site file lists the expected GPUs, the inventory rule judges their number.
    AND NOT (parts = 'GPUs' AND capture_id IN (SELECT capture_id FROM fleet_capture WHERE has_inventory))
