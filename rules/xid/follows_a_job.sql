-- title = "One program faults on several GPUs"
-- verdict = "software"
-- severity = "warning"
-- confidence = "likely"
-- applies_to = "host"
-- needs = ["kernel_log"]
-- why = """\
--     GPUs do not fail in step. A fault that goes wherever a program goes is in that program \
--     or its libraries."""
-- action = """\
--     Tell the job's owner, and leave the GPUs in service. CUDA_LAUNCH_BLOCKING=1 or \
--     compute-sanitizer finds the bad access."""
-- overturned_by = "A program that is known to be good faults on these GPUs too."
-- references = ["https://docs.nvidia.com/deploy/xid-errors/analyzing-xid-catalog.html"]
WITH spread AS (
    SELECT
        capture_id,
        -- An illegal peer access (Xid 137) names no process on most of the GPUs that it hits.
        if(list_contains(codes, 137), NULL, program) AS name,
        count(DISTINCT component) AS gpus,
        flatten(list(event_ids)) AS event_ids,
        list_sort(list_distinct(flatten(list(codes)))) AS all_codes
    FROM gpu_fault_job
    WHERE program IS NOT NULL OR list_contains(codes, 137)
    GROUP BY capture_id, name
    HAVING gpus > 1
)
SELECT
    capture_id, 'host' AS component, coalesce(name, '') AS key, unnest(event_ids) AS event_id,
    format('{} faulted on {} GPUs (Xid {})', coalesce('The program ' || name, 'An illegal peer access'), gpus,
        array_to_string(all_codes, ', ')) AS summary
FROM spread
