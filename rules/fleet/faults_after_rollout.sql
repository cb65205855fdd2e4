-- title = "GPU faults began on several hosts after they took one driver"
-- verdict = "software"
-- severity = "critical"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["kernel_log"]
-- thresholds.least_hosts = 3
-- thresholds.onset_hours = 72
-- thresholds.times_commoner = 3
-- why = """\
--     The logs show this fault on none of these hosts before the new driver, and it is far \
--     rarer on the hosts that did not take it. That is a lead, and a rollback tests it."""
-- action = """\
--     Halt the rollout. Put one of these hosts back on its previous driver, and run the same \
--     work."""
-- overturned_by = "The faults go on under the previous driver."
-- references = [
--     "https://docs.nvidia.com/deploy/gpu-debug-guidelines/",
-- ]
WITH onset AS (
    SELECT * FROM fleet_recent_event WHERE is_fault AND on_gpu
    QUALIFY row_number() OVER (PARTITION BY host, kind, code ORDER BY second, component) = 1
), changed AS (
    SELECT host, detail AS version, min(second) AS changed_at FROM fleet_recent_event WHERE kind = 'driver_change' GROUP BY ALL
), struck AS (
    SELECT onset.*, version, concat_ws(' ', version, kind, code) AS key
    FROM onset JOIN changed USING (host)
    WHERE second - changed_at BETWEEN 0 AND $onset_hours * 3600
), sized AS (
    SELECT
        *, count(*) OVER (PARTITION BY key) AS hosts, min(title) OVER (PARTITION BY key) AS fault,
        (SELECT count(*) FROM fleet_evidence WHERE need = 'kernel_log') - takers AS others
    FROM struck JOIN (SELECT version, count(*) AS takers FROM changed GROUP BY ALL) USING (version)
), elsewhere AS (
    -- Count what speaks against the driver: the same fault before the upgrade, or on a host that was not upgraded.
    SELECT key, count(*) FILTER (changed_at IS NULL) AS on_others, count(*) FILTER (onset.second < changed_at) AS earlier
    FROM (SELECT DISTINCT key, version, kind, code FROM struck) AS lead
    JOIN onset ON onset.kind = lead.kind AND onset.code IS NOT DISTINCT FROM lead.code
    LEFT JOIN changed ON (changed.host, changed.version) = (onset.host, lead.version)
    GROUP BY key
)
SELECT
    capture_id, component, key, first_at, source, line, text, title AS detail,
    format('{} began on {} of the {} hosts that took driver {}', fault, hosts, takers, version) AS summary
FROM sized JOIN elsewhere USING (key)
WHERE hosts >= $least_hosts AND hosts >= $times_commoner * earlier
    AND hosts / takers >= $times_commoner * on_others / greatest(others, 1)
