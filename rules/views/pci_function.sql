-- title = "Each PCI function once, from lspci, sysfs and the boot log, with its parent and its component"
-- columns_of = ["pci_device"]
-- [columns]
-- component = "The GPU at this address, or else `pci/ADDRESS`"
-- address = "PCI address"
-- is_gpu = "A known GPU has this address"
-- parent = "The address of the bridge above it"
-- present = "lspci or its link files in sysfs show it; false if only a path or the boot log does, and NULL if none does"
-- emulated = "It is a hypervisor's device"
-- gen = "PCIe generation in use"
-- max_gen = "The highest PCIe generation that it supports"
WITH
-- What does each link file in sysfs last say?
sysfs_value AS (
    SELECT
        capture_id, source_id, address, max(line) AS line,
        CASE file
            WHEN 'current_link_width' THEN 'width' WHEN 'max_link_width' THEN 'max_width'
            WHEN 'current_link_speed' THEN 'speed_gts' ELSE 'max_speed_gts'
        END AS name,
        -- A function that does not answer reads as x63 or x255.
        arg_max(try_cast(regexp_extract(text, '^(\d|[1-3]\d|64)(\.\d)?\b') AS DOUBLE), line) AS value
    FROM pci_file
    WHERE file LIKE '%link%'
    GROUP BY ALL
),
-- The same, as one row for each function.
sysfs AS (
    SELECT
        capture_id, source_id, address, min(line) AS line,
        map(list(name ORDER BY name), list(line ORDER BY name)) AS lines,
        max(value::BIGINT) FILTER (name = 'width') AS width,
        max(value::BIGINT) FILTER (name = 'max_width') AS max_width,
        max(value) FILTER (name = 'speed_gts') AS speed_gts,
        max(value) FILTER (name = 'max_speed_gts') AS max_speed_gts
    FROM sysfs_value
    GROUP BY ALL
),
-- What does each source say of a function? The lowest `source_rank` is the most trusted.
sighting AS (
    SELECT *, 0 AS source_rank FROM pci_device WHERE address IS NOT NULL
    UNION ALL BY NAME
    SELECT *, 1 AS source_rank FROM sysfs
    UNION ALL BY NAME
    SELECT capture_id, source_id, line, parent AS address, address[:-6] AS secondary_bus, 2 AS source_rank
    FROM pci_file
    WHERE parent IS NOT NULL
    UNION ALL BY NAME
    SELECT capture_id, source_id, line, subject AS address, subject[:-8] || detail AS secondary_bus, 3 AS source_rank
    FROM log_burst
    WHERE kind = 'pci_bridge'
),
-- Which sighting is the fullest?
ranked AS MATERIALIZED (
    SELECT
        *, row_number() OVER (ORDER BY width IS NULL, source_rank, cardinality(lines) DESC, source_id, line DESC) AS place
    FROM sighting
),
-- What is known of each function? The fullest sighting is cited, and the others fill in its names.
merged AS (
    SELECT * EXCLUDE (place)
    FROM (SELECT * EXCLUDE (source_rank, class_name, name, secondary_bus, driver, slot) FROM ranked)
    JOIN (
        SELECT
            min(ranked.place) AS place,
            arg_min(COLUMNS(['class_name', 'name', 'secondary_bus', 'driver', 'slot']), ranked.place),
            min(source_rank) < 2 AS present
        FROM ranked
        GROUP BY capture_id, address
    ) USING (place)
),
-- Which GPU is at each address?
gpu AS (
    SELECT capture_id, address, min(component) AS component FROM component WHERE kind = 'gpu' GROUP BY ALL
),
-- Which bridge leads to each bus?
bridge AS (
    SELECT capture_id, secondary_bus AS bus, min(address) AS parent
    FROM merged
    WHERE secondary_bus > address[:-6]  -- An unconfigured bridge says 00.
    GROUP BY ALL
)
SELECT
    * EXCLUDE (bus, component),
    gpu.component IS NOT NULL AS is_gpu,
    coalesce(gpu.component, 'pci/' || address) AS component,
    -- A hypervisor's port says nothing about the real slot.
    coalesce(regexp_matches(name, '(?i)Red Hat|QEMU|VMware|Microsoft|Amazon|Google|\b(1b36|15ad|1414|1d0f|1ae0):'), false)
        AS emulated,
    list_position([2.5, 5, 8, 16, 32, 64]::DOUBLE[], speed_gts) AS gen,
    list_position([2.5, 5, 8, 16, 32, 64]::DOUBLE[], max_speed_gts) AS max_gen
FROM (SELECT *, address[:-6] AS bus FROM merged FULL JOIN gpu USING (capture_id, address) WHERE address IS NOT NULL) AS gpu
LEFT JOIN bridge USING (capture_id, bus)
