-- title = "The GPUs have not joined the NVLink fabric"
-- verdict = "configuration"
-- severity = "critical"
-- confidence = "likely"
-- applies_to = "gpu"
-- needs = ["gpu_state.fabric_state"]
-- exempt = "gpu_feature.lacks_fabric"
-- why = """\
--     CUDA refuses to start, with error 802, until the state is Completed and the status is \
--     Success. When no GPU has joined, Fabric Manager is stopped, of the wrong version, or \
--     cannot reach the switches."""
-- action = "Start Fabric Manager at the driver's version, and read its log."
-- commands = ["systemctl status nvidia-fabricmanager", "tail /var/log/fabricmanager.log"]
-- overturned_by = """\
--     The host had only just booted, or Fabric Manager's log names a switch or link fault."""
-- references = [
--     "man 1 nvidia-smi",
--     "NVIDIA/go-nvml: gen/nvml/nvml.h",
--     "https://github.com/Azure/azhpc-images/pull/506",
-- ]
SELECT
    capture_id, 'host' AS component,
    concat('The fabric state is ', fabric_state, ', with status ' || nullif(fabric_status, 'Success'),
        if(on_every_gpu, format(', on all {} GPUs', gpus_with_it), '')) AS summary,
    source_id, unnest([line, lines['fabric_status']]) AS line, first_at, last_at
FROM gpu_condition_summary
WHERE condition = 'fabric_down' AND ongoing
    AND capture_id NOT IN (SELECT capture_id FROM fabric_member WHERE joined)
