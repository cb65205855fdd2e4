-- title = "Each host as its latest capture shows it. Like hosts have the same server and GPU models"
-- [columns]
-- host = "The host's name"
-- kernel = "Its kernel release"
-- server = "Its server model"
-- gpu_model = "Its GPU models, joined by ` + `"
-- gpus = "How many GPUs it has"
-- dimms = "How many memory modules it has"
-- hardware = "Its GPU count, GPU models and server in words; equal for like hosts"
WITH
-- The server model, GPU models and part counts in each capture.
fitted AS (
    SELECT
        capture_id, min(model) FILTER (kind = 'host') AS server,
        array_to_string(list_sort(list(DISTINCT model) FILTER (kind = 'gpu' AND model IS NOT NULL)), ' + ') AS gpu_model,
        count(*) FILTER (kind = 'gpu') AS gpus, count(*) FILTER (kind = 'dimm') AS dimms
    FROM fleet_part
    WHERE in_inventory
    GROUP BY capture_id
)
SELECT
    host, capture_id, kernel, server, nullif(gpu_model, '') AS gpu_model, gpus, dimms,
    nullif(concat_ws(' in ', gpus || ' x ' || nullif(gpu_model, ''), server), '') AS hardware
FROM capture_host JOIN fleet_capture USING (capture_id) LEFT JOIN fitted USING (capture_id)
WHERE latest
