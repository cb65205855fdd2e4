-- title = """\
--     Each allocations or completions CSV, and its order of day and month. Only the file's own \
--     dates or the site file settle that; otherwise `problem` says why it cannot be used"""
WITH
-- From each file, a date that fits either order, one that is only day-first, and one only month-first.
date_evidence AS (
    SELECT
        capture_id, source_id,
        min(example) FILTER (fits = 'either') AS either,
        min(example) FILTER (fits = 'day-first') AS by_day,
        min(example) FILTER (fits = 'month-first') AS by_month
    FROM (SELECT *, format('line {} has "{}"', line, written) AS example FROM date_example)
    GROUP BY ALL
)
SELECT
    capture_id, source_id, kind, path, detail, zone, utc_offset_s,
    by_month IS NOT NULL OR date_order IS NOT DISTINCT FROM 'month-first' AS month_first,
    CASE
        WHEN either IS NULL THEN NULL
        WHEN by_day IS NOT NULL AND by_month IS NOT NULL THEN format(
            '{}, which is ambiguous, since {} and {}. Write its dates as YYYY-MM-DD', either, by_day, by_month)
        WHEN if(date_order = 'day-first', by_month, by_day) IS NOT NULL AND date_order IS NOT NULL THEN format(
            '{}, which is not {} as date_order says, so its dates are ambiguous. Correct date_order, or write them as YYYY-MM-DD',
            coalesce(by_day, by_month), date_order)
        WHEN coalesce(by_day, by_month, date_order) IS NULL THEN either || ', an ambiguous date: the day or the month may be '
            || 'first. Write it as YYYY-MM-DD, or set date_order to "day-first" or "month-first" under [ledger] in the site file'
    END AS problem,
    -- One unusable file sets aside all of its kind, since a total of the rest would look complete.
    count(problem) OVER (PARTITION BY capture_id, kind) = 0 AS usable
FROM source
JOIN ledger_terms USING (capture_id)
JOIN (SELECT capture_id, zone, utc_offset_s FROM capture) USING (capture_id)
LEFT JOIN date_evidence USING (capture_id, source_id)
WHERE kind IN ('allocations', 'completions')
