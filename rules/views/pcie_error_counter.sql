-- title = "Each PCI function's AER counters in sysfs, for each severity with any errors"
-- [columns]
-- reporter = "The function's address"
-- severity = "corrected, nonfatal or fatal"
-- records = "The highest total that was read"
-- rise = "How far that is above the lowest total that the collector sampled; NULL if it sampled none"
-- meanings = "What the counters above zero mean"
-- routine = "All of those also rise with link training or probing; NULL if none is known"
SELECT
    capture_id, address AS reporter, replace(replace(file, 'aer_dev_', ''), 'correctable', 'corrected') AS severity,
    arg_max(source_id, (value, source_id, line)) FILTER (is_total) AS source_id,
    arg_max(line, (value, source_id, line)) FILTER (is_total) AS line,
    max(value) FILTER (is_total) AS records,
    records - min(value) FILTER (is_total AND sampled_at IS NOT NULL) AS rise,
    list_sort(list(DISTINCT meaning) FILTER (meaning IS NOT NULL)) AS meanings,
    bool_and(routine) AS routine
FROM (
    SELECT *, try_cast(regexp_extract(text, '\d+$') AS BIGINT) AS value, text LIKE 'TOTAL%' AS is_total
    FROM pci_file
    WHERE file LIKE 'aer%'
)
LEFT JOIN aer_bit ON name = split_part(text, ' ', 1)
WHERE value > 0 OR is_total
GROUP BY capture_id, address, file
HAVING records > 0
