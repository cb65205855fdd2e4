-- title = "The drive at each device path; an NVMe namespace stands for its controller"
-- [columns]
-- component = "The drive, preferring one with a serial"
-- device = "The path without /dev/, such as sda or nvme0"
-- names = "Every component with that path"
-- serials = "How many of those have a serial"
SELECT
    capture_id, regexp_replace(address[6:], '^(nvme\d+)n\d+$', '\1') AS device,
    list(component) AS names, count(serial) AS serials,
    -- nvme-cli's logs give a path and no serial.
    arg_min(component, (serial IS NULL, component)) AS component
FROM component
WHERE kind = 'drive' AND address LIKE '/dev/%'
GROUP BY capture_id, device
