-- title = "Each line of a PCI function's link and error files in sysfs"
-- columns_of = ["file_line"]
-- [columns]
-- address = "The function's address"
-- file = "The file's name, such as current_link_width or aer_dev_fatal"
-- parent = "The address of the port above it, if the path shows that"
SELECT
    capture_id, source_id, line, text, sampled_at,
    regexp_extract(path, '([^/]+)/[^/]+$', 1) AS address,
    regexp_extract(path, '[^/]+$') AS file,
    -- Under /sys/devices, the folder above is the parent port.
    nullif(regexp_extract(path, '/([0-9a-f:]+\.[0-7])/[^/]+/[^/]+$', 1), '') AS parent
FROM file_line
WHERE regexp_matches(path, '^/sys/.*/[0-9a-f]{4,}:\w\w:\w\w\.[0-7]/((current|max)_link_\w+|aer_dev_\w+)$')
