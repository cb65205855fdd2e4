-- title = """\
--     The window in epoch seconds, beside the span of each kind of record. An end that the operator \
--     left open is that of the counters' samples, or else of all the records"""
WITH
-- The time that the allocation records span.
held AS (
    SELECT
        capture_id, min(start_s) AS held_from_s, max(greatest(start_s, coalesce(end_s, seen_s))) AS held_last_s,
        max(coalesce(end_s, seen_s, 'infinity'::DOUBLE)) AS held_until_s, bool_or(is_local) AS held_local
    FROM ledger_claim
    WHERE start_s <= coalesce(end_s, start_s)
    GROUP BY ALL
),
-- The time that the completions span.
done AS (
    SELECT
        capture_id, min(at_s) AS done_from_s, max(at_s) AS done_until_s, bool_or(is_local) AS done_local,
        count(latency_s) > 0 AS has_latency
    FROM ledger_completion
    GROUP BY ALL
),
-- The time that the counters' samples span.
counted AS (
    SELECT capture_id, min(start_s) AS counted_from_s, max(end_s) AS counted_until_s
    FROM ledger_counter_step
    WHERE role <> 'failed'
    GROUP BY ALL
),
-- Those beside the window's two ends.
spanned AS (
    SELECT
        *,
        coalesce(since_s, counted_from_s, least(held_from_s, done_from_s)) AS first_s,
        coalesce(until_s, counted_until_s, greatest(held_last_s, done_until_s)) AS last_s
    FROM ledger_terms
    LEFT JOIN held USING (capture_id)
    LEFT JOIN done USING (capture_id)
    LEFT JOIN counted USING (capture_id)
)
SELECT
    * EXCLUDE (first_s, last_s),
    if(first_s < last_s, first_s, NULL) AS open_s, if(first_s < last_s, last_s, NULL) AS close_s,
    -- If all records of a kind lie outside the window, its figures are unknown, not zero.
    coalesce(held_from_s < close_s AND held_until_s > open_s, false) AS knows_held,
    coalesce(done_from_s <= close_s AND done_until_s >= open_s, false) AS knows_done,
    coalesce(counted_from_s < close_s AND counted_until_s > open_s, false) AS knows_counted
FROM spanned
