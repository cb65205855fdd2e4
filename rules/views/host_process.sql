-- title = "The first few processes that each kind of host event names"
-- [columns]
-- kind = "The kind of event"
-- names = "Up to three process names, as text"
SELECT capture_id, kind, array_to_string(list_sort(list(DISTINCT process))[:3], ', ') || if(count(DISTINCT process) > 3, ' and others', '') AS names
FROM log_burst
WHERE kind LIKE 'host%' AND process IS NOT NULL
GROUP BY ALL
