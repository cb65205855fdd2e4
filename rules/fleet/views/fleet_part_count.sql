-- title = "How many GPUs and memory modules each host has, beside hosts of the same server and GPU models"
-- thresholds.least_hosts = 5
-- columns_of = ["fleet_machine"]
-- [columns]
-- parts = "`GPUs` or `memory modules`"
-- fitted = "How many this host has"
-- agreeing = "How many like hosts have that number, this one included"
-- hosts = "How many like hosts list such parts"
-- usual = "The commonest number among them"
-- usual_hosts = "How many have that"
WITH
-- Each host's count of each kind of part.
fitted AS (
    SELECT host, capture_id, server, gpu_model, unnest(['GPUs', 'memory modules']) AS parts, unnest([gpus, dimms]) AS fitted
    FROM fleet_machine
    WHERE server IS NOT NULL AND gpu_model IS NOT NULL
),
-- How many like hosts have that same count.
agreement AS (
    SELECT *, count(*) OVER (PARTITION BY server, gpu_model, parts, fitted) AS agreeing FROM fitted WHERE fitted > 0
)
SELECT *, count(*) OVER peers AS hosts, arg_max(fitted, (agreeing, fitted)) OVER peers AS usual, max(agreeing) OVER peers AS usual_hosts
FROM agreement
WINDOW peers AS (PARTITION BY server, gpu_model, parts)
QUALIFY hosts >= $least_hosts
