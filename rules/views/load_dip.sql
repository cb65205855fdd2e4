-- title = """\
--     GPU load that keeps dipping, with the storage, swap or CPU signal that is high only in the dips. At \
--     most one row a capture"""
-- thresholds.busy_pct = 60
-- thresholds.dip_share = 0.6
-- thresholds.fewest_dips = 4
-- thresholds.least_time_share = 0.1
-- thresholds.in_step_share = 0.8
-- thresholds.otherwise_share = 0.35
-- [columns]
-- line = "The last line of that signal's series"
-- gpu = "The GPU's component"
-- first_s = "The first dipped sample, in epoch seconds"
-- last_s = "The last one"
-- time_share = "The share of samples that are in a dip, from 0 to 1"
-- cited = "The `source_id` and `line` of a dipped sample"
-- dip_words = "The dips, in words"
-- signal = "The signal that is high in the dips"
-- series = "Its name within that signal"
-- step_s = "Its interval between samples"
-- cause = "storage, swap or cpu"
-- words = "Its level in the dips and outside them, in words"
WITH
-- Each GPU's utilization samples, and whether each is a dip below its usual level.
load AS (
    SELECT
        capture_id, history_id, tick, sample.source_id, sample.line, value, component,
        quantile_disc(value, 0.75) OVER (PARTITION BY history_id) AS usual, value < $dip_share * usual AS dipped
    FROM signal_history
    JOIN signal_sample AS sample USING (capture_id, component, signal, series)
    WHERE signal = 'utilization_pct' AND highest >= $busy_pct AND lowest < $dip_share * highest
),
-- For a busy GPU, the samples at which a dip begins.
marked AS (
    SELECT
        *, dipped AND NOT lag(dipped) OVER in_order AS begins,
        max(value) OVER (in_order ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) >= 0.85 * usual AS was_busy
    FROM load
    WHERE usual >= $busy_pct
    WINDOW in_order AS (PARTITION BY history_id ORDER BY tick)
),
-- The GPUs that dip often, and for long enough.
dipping AS (
    FROM marked
    QUALIFY sum(begins::INTEGER) OVER (PARTITION BY history_id) >= $fewest_dips
        AND avg(dipped::INTEGER) OVER (PARTITION BY history_id) >= $least_time_share
),
-- The samples of storage, swap and CPU signals, and whether each is high, or has just leapt.
supply AS (
    SELECT
        capture_id, history_id AS supply, tick AS supply_s, step_s, value AS amount,
        quantile_disc(value, 0.25) OVER (PARTITION BY history_id) AS calm,
        amount - calm >= greatest(least_change, least_share * calm) AS is_high,
        amount - min(value) OVER (PARTITION BY history_id ORDER BY tick ROWS 3 PRECEDING)
            >= greatest(least_change, least_share * calm) AS has_leapt
    FROM signal_history
    JOIN signal_sample USING (capture_id, component, signal, series)
    SEMI JOIN dipping USING (capture_id)
    WHERE role = 'suspect' AND cause IN ('storage', 'io', 'swap', 'cpu') AND highest - lowest >= least_change
),
-- Each GPU and signal for which the signal is high in the dips and seldom otherwise.
paired AS (
    SELECT
        wanted.capture_id, history_id, component AS gpu, wanted.supply, sum(begins::INTEGER) AS dips,
        avg(dipped::INTEGER) AS time_share, any_value(usual) AS usual, median(value) FILTER (dipped) AS low,
        any_value(calm) AS calm, median(amount) FILTER (dipped) AS peak,
        min(tick) FILTER (dipped) AS first_s, max(tick) FILTER (dipped) AS last_s,
        min({'source_id': source_id, 'line': line}) FILTER (dipped) AS cited
    FROM (FROM dipping JOIN (SELECT DISTINCT capture_id, supply FROM supply) USING (capture_id)) AS wanted
    -- A rate is stamped at the end of the time that it covers.
    ASOF JOIN supply ON supply.supply = wanted.supply AND supply_s >= tick
    WHERE supply_s - tick <= 2 * step_s
    GROUP BY wanted.capture_id, history_id, component, wanted.supply
    HAVING dips >= $fewest_dips
        AND avg(is_high::INTEGER) FILTER (dipped) >= $in_step_share
        -- Both must change sharply and together. Two drifting series can match by chance, and a later rise is an effect.
        AND avg((is_high AND has_leapt AND was_busy)::INTEGER) FILTER (begins) >= $in_step_share
        AND avg(is_high::INTEGER) FILTER (NOT dipped) <= $otherwise_share
)
SELECT
    paired.capture_id, gpu, paired.first_s, paired.last_s, step_s, cited, time_share,
    format('GPU load dipped {} times from {:.0f}% to {:.0f}%, for {:.0f}% of the time', dips, usual, low, 100 * time_share) AS dip_words,
    signal, series, if(cause = 'io', 'storage', cause) AS cause, source_id, line,
    format('{} at {:.0f}{} against {:.0f} otherwise', subject, peak, if(unit = '%', '%', ' ' || unit), calm) AS words
FROM paired
JOIN signal_history AS supply ON supply.history_id = supply
QUALIFY row_number() OVER (PARTITION BY paired.capture_id ORDER BY cause <> 'swap', position, time_share DESC, paired.history_id, supply) = 1
