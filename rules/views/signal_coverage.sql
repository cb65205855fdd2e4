-- title = "Which kinds of slowdown the input could show, for the coverage of the gray rules"
-- [columns]
-- progress = "True if it has a history of throughput, latency or errors; else NULL"
-- clocks = "True if it has that and a history of GPU clocks; else NULL"
-- storage = "True if it has that, or GPU load, and a history of storage; else NULL"
-- cpu = "True if it has `progress` and a history of the CPUs; else NULL"
-- swap = "The same for swapping"
-- network = "The same for the network"
-- gpus = "The same for each GPU's load"
-- serving = "The same for a model server's demand or KV cache"
-- tests = "True if it has several runs of nccl-tests; else NULL"
-- snapshot = "It is a bundle with no history"
-- serves_nothing = "It is such a bundle, or its history of progress is not of a model server"
-- untested = "It is a bundle or a history, without several runs of nccl-tests"
WITH
-- What the input has a history of.
shown AS (
    SELECT capture_id, if(role = 'outcome', 'outcome', cause) AS what FROM signal_history WHERE role <> 'sign' OR cause = 'straggler'
    UNION SELECT capture_id, 'serving' FROM signal_history WHERE cause IN ('load', 'kv_cache')
    UNION SELECT capture_id, 'history' FROM signal_history
    UNION SELECT capture_id, 'collected' FROM source WHERE outcome IS NOT NULL
    UNION SELECT capture_id, 'tests' FROM collective_result GROUP BY capture_id HAVING count(DISTINCT (source_id, run)) > 1
),
-- The same as one list for each capture.
listed AS (
    SELECT capture_id, list(what) AS has, 'outcome' IN has OR NULL AS progress FROM shown GROUP BY capture_id
)
SELECT
    capture_id, 'host' AS component, progress,
    progress AND 'clocks' IN has OR NULL AS clocks,
    (progress OR 'straggler' IN has) AND 'storage' IN has OR NULL AS storage,
    progress AND 'cpu' IN has OR NULL AS cpu,
    progress AND 'swap' IN has OR NULL AS swap,
    progress AND 'network' IN has OR NULL AS network,
    progress AND 'straggler' IN has OR NULL AS gpus,
    progress AND 'serving' IN has OR NULL AS serving,
    'tests' IN has OR NULL AS tests,
    -- A bundle with only the collector's short sample was never meant to show a slowdown.
    'collected' IN has AND 'history' NOT IN has AS snapshot,
    snapshot OR progress AND 'serving' NOT IN has AS serves_nothing,
    tests IS NULL AND ('collected' IN has OR 'history' IN has) AS untested
FROM listed
