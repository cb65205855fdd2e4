-- title = "The kernel that is running, and the one that will boot next"
-- [columns]
-- line = "Where the likeliest next kernel is named"
-- running = "The running kernel's release"
-- next = "The release that will boot next"
-- needs_reboot = "A newer kernel is installed and waits for a reboot"
-- listed = "True if the installed kernels were listed; NULL if only DKMS names them"
WITH
-- The running kernel, and when it booted.
running AS (
    SELECT capture_id, coalesce(kernel, seen) AS running, collected_at - to_seconds(uptime_s) AS booted_at
    FROM capture
    LEFT JOIN (SELECT capture_id, max(release) AS seen FROM kernel_sighting WHERE seen_as = 'running' GROUP BY ALL)
        USING (capture_id)
),
-- The kernels that are installed. `listed` is false for one that only DKMS names.
installed AS (
    SELECT capture_id, source_id, line, release, true AS listed FROM kernel_sighting WHERE seen_as <> 'running'
    UNION ALL
    SELECT capture_id, source_id, line, path[15:], true FROM file_line
    WHERE regexp_full_match(path, '/boot/vmlinuz-\d+\.\d+\.\d+.*') AND NOT regexp_matches(path, '\.(old|bak|dpkg-\w+)$')
    UNION ALL
    -- DKMS builds for each kernel that is installed, but may outlive one.
    SELECT capture_id, source_id, line, kernel, false FROM kernel_module
    WHERE tool IN ('dkms', 'dkms_log') AND kernel IS NOT NULL
),
-- Each beside the running one, in a form that sorts 5.14.0-362.el9 before 5.14.0-362.8.1.el9_3, and a release candidate
-- before its release.
sortable AS (
    SELECT
        installed.*, running, booted_at,
        list_transform([release, running], lambda r: {
            'numbers': list_transform(regexp_extract_all(regexp_extract(r, '^[\d.+-]+'), '\d{1,18}'), lambda n: n::BIGINT),
            'final': NOT regexp_matches(r, '[\d.-]rc\d'),
            'rest': list_transform(regexp_extract_all(r, '\d{1,18}'), lambda n: n::BIGINT)
        }) AS versions,
        list_transform([release, running], lambda r: regexp_replace(r, 'rc\d|[^a-z]', '', 'g')) AS flavours
    FROM installed
    JOIN running USING (capture_id)
    WHERE running IS NOT NULL
    QUALIFY listed = bool_or(listed) OVER (PARTITION BY capture_id)
),
-- GRUB's default entry.
grub AS (
    SELECT
        capture_id,
        arg_max(trim(text[14:], '"'''), (path, line)) FILTER (text LIKE 'GRUB_DEFAULT=%') AS stated,
        max(text[13:]) FILTER (text LIKE 'saved_entry=%') AS saved,
        if(coalesce(stated, 'saved') = 'saved', saved, stated) AS entry
    FROM file_line
    WHERE path LIKE '/etc/default/grub%' OR path LIKE '/boot/grub%/grubenv'
    GROUP BY capture_id
),
-- Whether each kernel is newer, is GRUB's default, or has been passed over.
candidate AS (
    SELECT
        sortable.*,
        -- Flavours such as generic and aws count their builds apart.
        versions[1] > versions[2] AND (flavours[1] = flavours[2] OR versions[1].numbers[:3] > versions[2].numbers[:3]) AS is_newer,
        coalesce(regexp_matches(entry, regexp_escape(release) || '($|-advanced|[^\w.+-]| )'), false) AS is_chosen,
        -- The host has restarted since this one was installed, or GRUB counts past its first entry.
        coalesce(installed_at < booted_at OR regexp_full_match(entry, '(.*>)?[1-9]\d*'), false) AS passed_over
    FROM sortable
    LEFT JOIN grub USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, details[1] AS release, max(first_at) AS installed_at FROM event
        WHERE kind = 'kernel_upgrade' GROUP BY ALL
    ) USING (capture_id, release)
)
SELECT
    capture_id, 'host' AS component, source_id, line, running,
    is_newer AND (is_chosen OR NOT passed_over) AS needs_reboot,
    if(is_chosen OR needs_reboot, release, running) AS next,
    if(listed, true, NULL) AS listed
FROM candidate
QUALIFY row_number() OVER (
    PARTITION BY capture_id ORDER BY is_chosen DESC, needs_reboot DESC, versions[1] DESC, source_id, line) = 1
