-- title = "gpu-burn reported errors while it ran"
-- verdict = "inconclusive"
-- severity = "critical"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["job_log"]
-- exempt = "scheduler_listing.nothing_failed"
-- why = """\
--     gpu-burn repeats one calculation and compares the results. Wrong values on one GPU point \
--     at that GPU; workers that die on all of them point at the driver or the build."""
-- action = "Take the host out of service, read the kernel log, and run DCGM's long diagnostic."
-- commands = ["sudo dmesg | grep NVRM", "sudo dcgmi diag -r 3"]
-- overturned_by = "The same build fails on a host that is known to be good."
-- references = ["https://github.com/wilicc/gpu-burn/issues/69"]
SELECT
    capture_id, 'host' AS component, event_id,
    if('WARNING' IN details, 'gpu-burn got wrong values', 'A gpu-burn worker died') AS summary
FROM (FROM event WHERE kind = 'burn_failed')
-- Leave it to other rules where gpu-burn's last lines name the GPU, or an Xid or a CUDA error names the fault.
ANTI JOIN (FROM event WHERE kind IN ('job_wrong_values', 'job_ecc', 'job_gpu_oom', 'job_cuda_setup')) USING (capture_id)
ANTI JOIN (FROM gpu_fault WHERE weight <= 6) USING (capture_id)
