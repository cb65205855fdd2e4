-- title = """\
--     The completions CSVs' rows in the window, counted by status. An id counts once as accepted. A row at \
--     the very end of the window is left out if --until set that end"""
WITH
-- Each row in the window. One with no id is an output of its own.
attempt AS NOT MATERIALIZED (
    SELECT capture_id, coalesce(id, concat(chr(0), source_id, ':', line)) AS output, status, at_s, job
    FROM ledger_completion
    JOIN (SELECT capture_id, open_s, close_s, until_s FROM ledger_window) USING (capture_id)
    WHERE at_s >= open_s AND (at_s < close_s OR until_s IS NULL)
),
-- The attempts that were not accepted, once each, since exports that overlap repeat rows.
lost AS (
    SELECT DISTINCT capture_id, output, status, at_s FROM attempt WHERE status <> 'accepted'
),
-- Each accepted output, and how many times it was accepted.
accepted AS (
    SELECT capture_id, output, count(*) AS times, min(hash(job)) <> max(hash(job)) AS in_several_jobs
    FROM attempt
    WHERE status = 'accepted'
    GROUP BY capture_id, output
)
SELECT
    capture_id, 'accepted' AS status, count(*) AS attempts, sum(times - 1) AS duplicates, count(again.output) AS retried,
    count(*) FILTER (in_several_jobs) AS shared_ids,
    min(output) FILTER (times > 1 AND regexp_matches(output, '^\d[.,]\d+E\+\d+$')) AS rounded_id
FROM accepted
LEFT JOIN (SELECT DISTINCT capture_id, output FROM lost) AS again USING (capture_id, output)
GROUP BY capture_id
UNION ALL BY NAME
SELECT capture_id, status, count(*) AS attempts FROM lost GROUP BY ALL
