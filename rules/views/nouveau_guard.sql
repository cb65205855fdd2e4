-- title = "Whether anything keeps nouveau off the GPUs at the next boot"
-- [columns]
-- guarded = "nouveau is blocked or not installed; NULL if too little of the configuration was read to say"
-- command_line = "The source and line of /proc/cmdline"
WITH
-- Each line of modprobe or boot configuration, and whether it blocks nouveau.
setting AS (
    SELECT
        capture_id, source_id, line, path,
        CASE
            WHEN path LIKE '%/modprobe.d/%.conf' THEN regexp_matches(text,
                '^(blacklist\s+nouveau(\s|$)|(alias|install)\s+nouveau\s+(off|null|\S*(true|false))|options\s+nouveau\s[^#]*\bmodeset=0)')
            -- rd.driver.blacklist is left out: it holds only until the root file system is mounted.
            WHEN path = '/proc/cmdline' OR text LIKE 'GRUB_CMDLINE_LINUX%' THEN regexp_matches(text,
                '\b((modprobe\.|module_)blacklist=(\S+,)?nouveau\b|nouveau\.(modeset=0|blacklist=1)|nomodeset\b)')
        END AS guards
    FROM file_line
    WHERE path LIKE '%/modprobe.d/%.conf' OR path = '/proc/cmdline' OR path LIKE '/etc/default/grub%'
),
-- Whether the kernel has a nouveau module at all.
shipped AS (
    SELECT capture_id, bool_or(regexp_matches(text, '^[^:]*\bnouveau\.ko')) AS has_nouveau
    FROM file_line WHERE path LIKE '%/lib/modules/%/modules.dep' GROUP BY ALL
)
SELECT
    capture_id, 'host' AS component,
    CASE
        WHEN bool_or(guards) OR NOT any_value(has_nouveau) THEN true
        -- Driver packages put their blacklist under /lib, so /etc alone proves nothing.
        WHEN bool_or(path LIKE '%/lib/modprobe.d/%') AND bool_or(path = '/proc/cmdline') THEN false
    END AS guarded,
    min((source_id, line)) FILTER (path = '/proc/cmdline') AS command_line
FROM setting
LEFT JOIN shipped USING (capture_id)
GROUP BY capture_id
