-- title = "One run of an NCCL test is slower than another like it"
-- verdict = "inconclusive"
-- severity = "warning"
-- confidence = "possible"
-- applies_to = "host"
-- needs = ["signal_coverage.tests"]
-- exempt = "signal_coverage.untested"
-- thresholds.least_share = 0.2
-- thresholds.least_bytes = 67108864
-- why = """\
--     This is a lead. The same test, message size and number of ranks should reach about the \
--     same bus bandwidth on the same kind of hardware."""
-- action = """\
--     Change only one thing between two runs, such as one host, one port or one NCCL variable, \
--     and put it back afterwards. Collect first: a restart erases the link counters."""
-- overturned_by = "The runs used different hardware or settings on purpose."
-- references = ["NVIDIA/nccl-tests: doc/PERFORMANCE.md"]
WITH result AS (
    -- Small messages measure latency, and vary widely.
    SELECT
        capture_id, source_id, run, test, ranks, size_bytes, max(bus_gb_s) AS bus_gb_s, min(line) AS line,
        -- Older versions do not name the test, but each kind has its own ratio of the two bandwidths.
        round(sum(collective_result.bus_gb_s) / sum(algorithm_gb_s), 1) AS ratio
    FROM collective_result
    WHERE size_bytes >= $least_bytes AND algorithm_gb_s > 0 AND ranks IS NOT NULL
    GROUP BY capture_id, source_id, run, test, ranks, size_bytes
), compared AS (
    SELECT *, max({'bus_gb_s': bus_gb_s, 'source_id': source_id, 'line': line}) OVER alike AS best, count(*) OVER alike AS runs
    FROM result
    WINDOW alike AS (PARTITION BY capture_id, test, ranks, ratio, size_bytes)
    QUALIFY runs > 1
), largest AS (
    FROM compared QUALIFY size_bytes = max(size_bytes) OVER (PARTITION BY capture_id, source_id, run)
)
SELECT
    capture_id, 'host' AS component, round(100 * bus_gb_s / best.bus_gb_s)::BIGINT AS priority,
    format('One run of {} on {} ranks reached {:.1f} GB/s, {:.0f}% below the {:.1f} GB/s of another',
        coalesce(test, 'an NCCL test'), ranks, bus_gb_s, 100 - 100 * bus_gb_s / best.bus_gb_s, best.bus_gb_s) AS summary,
    unnest([source_id, best.source_id]) AS source_id, unnest([line, best.line]) AS line
FROM largest
WHERE bus_gb_s < (1 - $least_share) * best.bus_gb_s
