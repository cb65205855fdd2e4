-- title = "Fabric Manager logged an error that this rule pack cannot judge"
-- verdict = "inconclusive"
-- severity = "warning"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["fabric_manager_need.is_told"]
-- exempt = "fabric_manager_need.switchless"
-- why = "Nothing here shows that the service is running, or has set the fabric up since."
-- action = "Check the service, and that every GPU's fabric state is Completed."
-- commands = ["systemctl status nvidia-fabricmanager", "nvidia-smi -q | grep -A 3 Fabric"]
-- overturned_by = "The service is active, and jobs that span GPUs run."
-- references = ["https://docs.nvidia.com/datacenter/tesla/fabric-manager-user-guide/"]
SELECT capture_id, 'host' AS component, event_id, event_id AS priority, format('Fabric Manager logged "{}"', trim(detail)) AS summary
FROM fabric_manager_fault
-- Beside a known fault, other error lines are only its details.
ANTI JOIN (FROM fabric_manager_fault WHERE kind <> 'fm_error') USING (capture_id)
ANTI JOIN (SELECT capture_id FROM event WHERE kind = 'sxid' UNION SELECT capture_id FROM gpu_fault WHERE weight <= 6) USING (capture_id)
WHERE kind = 'fm_error'
