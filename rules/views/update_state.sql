-- title = "Whether the host installs updates by itself, with a row for each setting or timer that decides it"
-- [columns]
-- off_because = "How this one stops them, in words; NULL if it does not"
-- automatic = "The answer for the whole host"
WITH
-- Each setting or timer that bears on automatic updates, and why it stops them, if it does.
sign AS (
    -- apt reads its files in name order, and the last value stands.
    SELECT
        capture_id, source_id, host_setting.line, tool,
        CASE
            WHEN value IN ('0', '', 'no', 'false', 'off') THEN if(tool = 'apt', 'apt has them switched off', 'dnf-automatic applies none')
        END AS off_because
    FROM host_setting
    JOIN source USING (capture_id, source_id)
    WHERE tool IN ('apt', 'dnf')
    QUALIFY row_number() OVER (PARTITION BY capture_id, name ORDER BY path DESC, host_setting.line DESC) = 1
        AND (name <> 'enable' OR off_because IS NOT NULL)
    UNION ALL
    SELECT
        capture_id, source_id, line, if(name = 'dnf-automatic-install.timer', 'installer', 'timer'),
        if(state = 'active', NULL, name || ' is stopped')
    FROM service_state
    WHERE (name = 'dnf-automatic-install.timer' AND state = 'active')
        OR (name IN ('apt-daily-upgrade.timer', 'dnf-automatic.timer') AND (state = 'inactive' OR enabled = 'masked'))
)
SELECT
    capture_id, 'host' AS component, source_id, line, off_because,
    -- dnf-automatic-install.timer installs updates even if the configuration says not to.
    bool_or(tool = 'installer') OVER host OR count(off_because) OVER host = 0 AS automatic
FROM sign
WINDOW host AS (PARTITION BY capture_id)
