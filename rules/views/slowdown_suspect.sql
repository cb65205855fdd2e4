-- title = "Everything that moved around each slowdown, and whether it could be the cause"
-- thresholds.window_s = 1200
-- thresholds.heat_window_s = 3600
-- thresholds.busy_pct = 50
-- thresholds.fewest_gpus = 3
-- [columns]
-- slowdown_id = "The slowdown"
-- cause = "What it would point to, from the `slowdown_cause` catalog"
-- signal = "The signal that moved; NULL for a release or a new workload"
-- series = "Its name within that signal"
-- position = "That signal's place in the `signal` catalog, which breaks ties"
-- since_s = "The last time before it moved, on the slowdown's scale"
-- first_s = "The first time after"
-- words = "What moved, in words"
-- ahead_s = "How long before the slowdown it showed; negative if after"
-- timing = "before, with or after the slowdown, as far as the samples show"
-- may_lead = "It could be the cause, and is not only context or an effect"
WITH
-- The shifts in other signals around each slowdown. `is_own` is true for a series of a model that slowed.
nearby_shift AS (
    SELECT slowdown_id, shift.*, split_part(series, ', ', 1) IN models AS is_own
    FROM slowdown
    JOIN signal_shift AS shift USING (capture_id)
    WHERE role <> 'outcome' AND slowdown.dated = shift.dated
        AND shift.first_s BETWEEN slowdown.since_s - greatest($heat_window_s, 20 * shift.step_s) AND slowdown.last_s
        AND shift.last_s >= slowdown.since_s
),
-- For each drop in a GPU's clock, the first sign of heat or a power limit that came before it.
before_clock_drop AS (
    SELECT
        slowdown_id, component, clock.first_s,
        arg_min(hot.words, (hot.first_s, hot.position)) AS words
    FROM nearby_shift AS clock
    JOIN nearby_shift AS hot USING (slowdown_id, component)
    WHERE clock.signal = 'sm_clock_mhz' AND hot.cause = 'clocks' AND hot.role = 'sign' AND hot.since_s < clock.first_s
    GROUP BY ALL
),
-- The GPUs on which workloads competed during each slowdown.
shared_gpu AS (
    SELECT slowdown_id, component, min(sharing) AS sharing FROM gpu_neighbour WHERE sharing <> 'mig' GROUP BY ALL
),
-- The GPUs that were about equally busy before the slowdown, and when each one's load fell, if it did.
peer_gpu AS (
    SELECT
        slowdown_id, history.capture_id, history.component, history.signal, history.title, history.position, history.source_id, history.line,
        min(fall.since_s) AS since_s, min(fall.first_s) AS first_s, median(value) AS usual
    FROM slowdown
    JOIN signal_history AS history USING (capture_id)
    JOIN signal_sample USING (capture_id, component, signal, series)
    LEFT JOIN (SELECT slowdown_id AS fell_in, component AS gpu, signal AS fallen, since_s, first_s FROM nearby_shift WHERE NOT rose) AS fall
        ON (fell_in, gpu, fallen) = (slowdown_id, history.component, history.signal)
        AND fall.first_s BETWEEN slowdown.since_s - $window_s AND slowdown.first_s + 2 * history.step_s
    WHERE cause = 'straggler' AND series = '' AND history.last_s >= slowdown.first_s
        AND tick BETWEEN slowdown.since_s - greatest(2 * $window_s, 20 * history.step_s) AND slowdown.since_s
    GROUP BY slowdown_id, history.capture_id, history.component, history.signal, history.title, history.position, history.source_id, history.line
    QUALIFY usual >= 0.7 * max(usual) OVER (PARTITION BY slowdown_id, history.signal)
),
-- The one GPU whose load fell alone, or alone did not.
odd_gpu AS (
    SELECT
        * REPLACE (min(since_s) OVER peers AS since_s, min(first_s) OVER peers AS first_s),
        count(*) OVER peers AS gpus, count(peer_gpu.first_s) OVER peers AS fallen, peer_gpu.first_s IS NOT NULL AS fell
    FROM peer_gpu
    WINDOW peers AS (PARTITION BY slowdown_id, signal)
    QUALIFY gpus >= $fewest_gpus AND fallen = if(fell, 1, gpus - 1)
),
-- The rank that ran on each GPU, where there was only one.
gpu_rank AS (
    SELECT capture_id, component, min(rank) AS rank
    FROM (
        SELECT capture_id, component, unnest(ranks) AS rank FROM placement
        UNION
        SELECT capture_id, component, rank
        FROM job_rank
        JOIN (SELECT capture_id, component, address FROM component) USING (capture_id, address)
        JOIN capture USING (capture_id)
        WHERE split_part(job_rank.host, '.', 1) = split_part(capture.host, '.', 1)
    )
    GROUP BY ALL
    HAVING count(DISTINCT rank) = 1
),
-- Suspects: a signal that shifted.
shifted_signal AS (
    SELECT
        capture_id, slowdown_id, component, signal, series, position, since_s, first_s, step_s, source_id, line,
        -- More demand on another model, or a busier GPU, is a neighbour at work if the GPU is shared.
        CASE
            WHEN signal = 'requests_per_s' AND NOT is_own OR signal = 'utilization_pct' AND rose THEN 'tenant'
            ELSE cause
        END AS cause,
        concat(shift.words, ', after ' || before_clock_drop.words) AS words,
        CASE
            WHEN signal = 'requests_per_s' AND NOT is_own THEN slowdown_id IN (SELECT slowdown_id FROM shared_gpu)
            WHEN rose AND signal IN ('utilization_pct', 'memory_used_mib') THEN sharing IS NOT NULL
            -- Clocks also fall when a GPU goes idle, and when it starts heavy work.
            WHEN signal = 'sm_clock_mhz' THEN NOT EXISTS (
                FROM signal_shift AS load
                WHERE (load.capture_id, load.component, load.signal) = (shift.capture_id, shift.component, 'utilization_pct')
                    AND least(load.was, load.became) < $busy_pct AND abs(load.first_s - shift.first_s) <= 3 * shift.step_s)
            ELSE role = 'suspect' AND (is_own OR cause NOT IN ('inputs', 'load', 'kv_cache'))
        END AS may_lead
    FROM nearby_shift AS shift
    LEFT JOIN before_clock_drop USING (slowdown_id, component, first_s)
    LEFT JOIN shared_gpu USING (slowdown_id, component)
),
-- Suspects: a workload that started on a GPU already in use.
new_neighbour AS (
    SELECT
        capture_id, slowdown_id, component, 'tenant' AS cause, start_s - 1 AS since_s, start_s AS first_s, source_id, line,
        format('{} started on the same GPU, shared by {}', holder, if(sharing = 'time-slicing', sharing, upper(sharing))) AS words,
        sharing <> 'mig' AS may_lead
    FROM gpu_neighbour
    WHERE start_s - other_start_s > 60
),
-- Suspects: a GPU that parted from its peers.
straggler AS (
    SELECT
        capture_id, slowdown_id, component, signal, '' AS series, 'straggler' AS cause, position, since_s, first_s,
        source_id, line, true AS may_lead,
        if(fell, format('{} fell on this GPU and on none of the other {}', title, gpus - 1),
            format('{} fell on the other {} GPUs and not on this one', title, gpus - 1)) AS words
    FROM odd_gpu
),
-- Suspects: a signal that is high whenever GPU load dips.
high_in_dips AS (
    SELECT
        capture_id, slowdown_id, 'host' AS component, signal, series, cause, slowdown.since_s, slowdown.first_s,
        source_id, line, words, true AS may_lead, true AS in_step
    FROM load_dip
    JOIN slowdown USING (capture_id)
    WHERE kind = 'dips'
),
-- All of them, with the new releases.
suspect AS (
    FROM shifted_signal
    UNION ALL BY NAME FROM new_neighbour
    UNION ALL BY NAME SELECT *, 'host' AS component, 'release' AS cause, first_s - 1 AS since_s FROM slowdown_release
    UNION ALL BY NAME FROM straggler
    UNION ALL BY NAME FROM high_in_dips
)
SELECT DISTINCT
    suspect.* EXCLUDE (may_lead, in_step, step_s) REPLACE (concat(words, ' (rank ' || rank || ')') AS words),
    slowdown.first_s - suspect.first_s AS ahead_s,
    CASE
        WHEN suspect.first_s <= slowdown.since_s OR kind = 'timeout' AND ahead_s > 0 THEN 'before'
        WHEN suspect.since_s >= slowdown.first_s THEN 'after'
        ELSE 'with'
    END AS timing,
    may_lead AND timing <> 'after' AND CASE kind WHEN 'dips' THEN in_step IS true WHEN 'timeout' THEN stalls ELSE true END AS may_lead
FROM suspect
JOIN slowdown USING (capture_id, slowdown_id)
JOIN (SELECT cause, stalls FROM slowdown_cause) USING (cause)
LEFT JOIN gpu_rank USING (capture_id, component)
WHERE slowdown.since_s - suspect.first_s <= if(cause = 'clocks' AND signal <> 'sm_clock_mhz',
    $heat_window_s, greatest($window_s, 5 * suspect.step_s, 5 * slowdown.step_s))
