-- title = "systemd units that failed or keep restarting, and a row for the host if its units were listed"
-- [columns]
-- essential = "Jobs on a GPU host depend on it"
-- summary = "What is wrong, as a finding words it"
-- priority = "0 if the row has systemd's result, else 1; the lowest is cited first"
-- listed = "True in the host's row; else NULL"
SELECT
    capture_id, 'service/' || name AS component, source_id, line,
    -- What jobs on a GPU host run through. Fabric Manager has rules of its own.
    regexp_full_match(name, 'kubelet|k3s(-agent)?|rke2-(agent|server)|containerd|crio|docker|slurmd|munge|vastai'
        || '|nvidia-(persistenced|vgpu-mgr)|snap\.kubelet\.daemon') AS essential,
    concat(if(state = 'failed', 'It has failed', 'It keeps failing and restarting'), ' (' || nullif(result, 'success') || ')') AS summary,
    (result IS NULL)::INTEGER AS priority
FROM service_state
WHERE state = 'failed' OR (sub_state = 'auto-restart' AND result IS DISTINCT FROM 'success')
UNION ALL BY NAME
SELECT capture_id, 'host' AS component, true AS listed FROM host_setting WHERE tool = 'systemd'
