-- title = "Each run of a Slurm job once, with its times in UTC"
-- columns_of = ["slurm_job"]
-- [columns]
-- cited = "The `source_id` and `line` of its first listing"
-- submitted_at = "When it was submitted, UTC"
-- eligible_at = "When it became free to start, UTC"
-- start_at = "When it started, UTC"
-- end_at = "When it ended, UTC"
WITH
-- Each listing of a job, with its four times in UTC.
timed AS (
    SELECT
        slurm_job.*,
        list_transform([submitted_wall, eligible_wall, started_wall, ended_wall], lambda wall:
            if(clock = 'utc', wall, as_utc(local_epoch(wall, zone, utc_offset_s), 'inferred'))) AS times,
        -- squeue prints no start time, so its row goes with the run that has not ended.
        coalesce(times[3], max(times[3]) FILTER (ended_wall IS NULL AND step IS NULL)
            OVER (PARTITION BY capture_id, job_id)) AS start_at
    FROM slurm_job
    JOIN capture USING (capture_id)
    -- A step's row is used only where the job's own is missing.
    QUALIFY step IS NULL OR NOT bool_or(step IS NULL) OVER (PARTITION BY capture_id, job_id)
        AND line = min(line) OVER (PARTITION BY capture_id, job_id)
)
SELECT
    capture_id, job_id, start_at,
    min({'source_id': source_id, 'line': line}) AS cited,
    arg_max(COLUMNS(['state', 'reason', 'exit_code', 'signal']), (ended_wall IS NOT NULL, -source_id, line)),
    max(COLUMNS(['raw_id', 'name', 'node_count', 'failed_node', 'gpus', 'gpu_type'])),
    arg_max(nodes, (len(nodes), source_id, line)) AS nodes,
    arg_max(gpu_indexes, (cardinality(gpu_indexes), source_id, line)) AS gpu_indexes,
    min(times[1]) AS submitted_at, min(times[2]) AS eligible_at, max(times[4]) AS end_at
FROM timed
GROUP BY capture_id, job_id, start_at
