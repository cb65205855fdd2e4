-- title = "The sshd settings in force: what `sshd -T` printed, or else the first value in its files"
-- [columns]
-- setting = "The keyword, in lower case"
-- value = "Its value"
SELECT
    capture_id, 'host' AS component, source_id, line, value,
    replace(name, 'challengeresponse', 'kbdinteractive') AS setting
FROM host_setting
JOIN source USING (capture_id, source_id)
WHERE tool IN ('sshd', 'sshd_config.d', 'sshd_config')
QUALIFY row_number() OVER (
    PARTITION BY capture_id, setting
    ORDER BY list_position(['sshd', 'sshd_config.d', 'sshd_config'], tool), path, line) = 1
