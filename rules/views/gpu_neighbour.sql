-- title = "Pairs of workloads that held one GPU during a slowdown, and how they shared it"
-- columns_of = ["slowdown"]
-- [columns]
-- holder = "The workload of the pair that started later, as its kind and name"
-- start_s = "When it started, in epoch seconds"
-- other_start_s = "When the other started, in epoch seconds; 0 if unknown"
-- sharing = "mig, mps or time-slicing"
WITH held AS (
    SELECT
        capture_id, slowdown_id, component, concat(kind_of, ' ', namespace || '/', name) AS holder, unit, sharing,
        epoch(start_at) AS start_s, source_id, line
    FROM slowdown
    JOIN (SELECT * RENAME (kind AS kind_of) FROM placement) USING (capture_id)
    WHERE dated AND component IS NOT NULL AND coalesce(epoch(start_at) <= last_s, true)
        AND coalesce(epoch(end_at) > first_s + step_s, NOT finished)
)
SELECT
    capture_id, slowdown_id, component, later.holder, later.start_s, later.source_id, later.line,
    coalesce(earlier.start_s, 0) AS other_start_s,
    CASE
        -- Only whole MIG slices are isolated: time-sliced slots may be cut from one slice.
        WHEN later.unit = 'mig' AND earlier.unit = 'mig' THEN 'mig'
        WHEN 'mps' IN (later.sharing, earlier.sharing) THEN 'mps'
        ELSE 'time-slicing'
    END AS sharing
FROM held AS later
JOIN held AS earlier USING (capture_id, slowdown_id, component)
JOIN slowdown USING (capture_id, slowdown_id)
WHERE (coalesce(earlier.start_s, 0), earlier.holder) < (coalesce(later.start_s, 0), later.holder)
    AND coalesce(earlier.start_s <= first_s, true)
