-- title = "The count and time span of each metric series' samples, with those that have no time in a separate row"
-- columns_of = ["metric_sample"]
-- [columns]
-- dated = "These samples have a time"
-- samples = "How many there are"
-- first_s = "The first one's stamp, in epoch seconds"
-- last_s = "The last one's"
-- varies = "Their values are not all the same"
-- stamps_digest = "A hash of their stamps, equal for series that were scraped together"
SELECT
    capture_id, source_id, series_id, coalesce(stamp BETWEEN 0 AND 7e9, false) AS dated,
    count(*) AS samples, min(stamp) AS first_s, max(stamp) AS last_s,
    min(value) < max(value) AS varies, bit_xor(hash(stamp)) AS stamps_digest
FROM metric_sample
GROUP BY ALL
