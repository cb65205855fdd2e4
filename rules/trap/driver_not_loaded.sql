-- title = "The NVIDIA driver on disk is not the one that is loaded"
-- verdict = "configuration"
-- severity = "info"
-- confidence = "confirmed"
-- applies_to = "host"
-- needs = ["nvidia_module.loaded_version", "nvidia_module.disk_version"]
-- why = """\
--     The next reboot will change the driver, planned or not. Until then, any program that loads \
--     the new libraries fails against the old module."""
-- action = "Drain the host and reboot it at a time of your choosing. Fabric Manager, if used, must have the new version too."
-- commands = ["cat /proc/driver/nvidia/version; modinfo -F version nvidia"]
-- overturned_by = "A driver container supplies the loaded module, and the host's own copy is never used."
-- references = [
--     "man 8 modinfo",
--     "NVIDIA/open-gpu-kernel-modules: src/nvidia/arch/nvalloc/unix/src/osapi.c",
-- ]
WITH loaded AS (
    SELECT DISTINCT ON (capture_id) capture_id, source_id, line, version, numbers
    FROM nvidia_module WHERE loaded_version IS NOT NULL
    ORDER BY capture_id, source_id, line
), on_disk AS (
    -- Use only the most reliable tool's version, since old packages and build logs are often left behind.
    SELECT *, list_position(['modinfo', 'dkms', 'library', 'dkms_log'], tool) AS doubt
    FROM nvidia_module WHERE disk_version IS NOT NULL
    QUALIFY doubt = min(doubt) OVER (PARTITION BY capture_id)
), changed AS (
    SELECT
        capture_id, [(on_disk.source_id, on_disk.line), (loaded.source_id, loaded.line)] AS places,
        format('Driver {} is on disk, and {} is still loaded', on_disk.version, loaded.version) AS summary,
        if(tool = 'modinfo', 'confirmed', 'likely') AS confidence
    FROM on_disk
    JOIN loaded USING (capture_id)
    QUALIFY NOT bool_or(on_disk.numbers = loaded.numbers) OVER (PARTITION BY capture_id)
        AND (tool = 'modinfo' OR on_disk.numbers > loaded.numbers)
        AND row_number() OVER (PARTITION BY capture_id ORDER BY on_disk.numbers DESC, on_disk.source_id, on_disk.line) = 1
)
SELECT capture_id, 'host' AS component, summary, confidence, place[1] AS source_id, place[2] AS line
FROM changed, unnest(places) AS cited(place)
