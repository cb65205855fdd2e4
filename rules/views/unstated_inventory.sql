-- title = "Hosts for which the site file states no inventory"
-- [columns]
-- no_inventory = "Always true: a host with an expected inventory has no row"
SELECT capture_id, 'host' AS component, true AS no_inventory FROM capture ANTI JOIN expected_part USING (capture_id)
