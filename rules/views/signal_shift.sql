-- title = "Each lasting move of a signal away from its own earlier level. docs/workloads.md has the method"
-- thresholds.noise_multiple = 4
-- thresholds.baseline_samples = 10
-- thresholds.lasting_samples = 8
-- thresholds.lasting_s = 120
-- thresholds.cycles = 3
-- columns_of = ["signal_history"]
-- [columns]
-- line = "The first sample at the new level"
-- rose = "It went up"
-- was = "The level before, in its unit"
-- became = "The level after"
-- share = "The size of the change as a share of `was`; NULL if that was zero"
-- since_s = "The last sample at the old level, on the scale of `signal_sample.tick`"
-- first_s = "The first sample at the new level"
-- last_s = "The last sample at the new level"
-- ongoing = "It lasts to the end of the series"
-- words = "The change, in words"
WITH
-- Each series that varies enough, once for each direction in which it can get worse.
directed AS (
    SELECT *, 2 * history_id + (sign > 0)::INTEGER AS direction
    FROM (SELECT *, unnest(CASE worse WHEN 'up' THEN [1] WHEN 'down' THEN [-1] ELSE [1, -1] END) AS sign FROM signal_history)
    WHERE highest - lowest > greatest(least_change, least_share * lowest)
),
-- Their samples, numbered. `y` is the value, negated where down is worse, so that a shift is always a rise.
point AS (
    SELECT
        direction, samples, tick, sample.source_id, sample.line, sign * value AS y,
        row_number() OVER in_order AS nth, lag(tick) OVER in_order AS since_s,
        abs(value - lag(value) OVER in_order) AS step_size
    FROM directed
    JOIN signal_sample AS sample USING (capture_id, component, signal, series)
    WINDOW in_order AS (PARTITION BY direction ORDER BY tick)
),
-- The median of the `width` samples from each point on, for three widths.
smoothed AS (
    SELECT
        direction, width, nth, samples, tick,
        median(y) OVER (PARTITION BY direction, width ORDER BY nth ROWS BETWEEN CURRENT ROW AND width - 1 FOLLOWING) AS ahead
    FROM point, (VALUES (5), (15), (45)) AS scale(width)
    WHERE width = 5 OR samples >= 12 * width
),
-- How far that median jumps from the `width` samples before each point.
jumps AS (
    SELECT
        direction, width, nth, ahead, ahead - lag(ahead, width) OVER in_order AS jump,
        lead(tick, width // 2) OVER in_order - lag(tick, width - width // 2) OVER in_order AS apart_s
    FROM smoothed
    WINDOW in_order AS (PARTITION BY direction, width ORDER BY nth)
    QUALIFY jump IS NOT NULL AND nth + width <= samples + 1
),
-- The series' usual and large jumps, leaving out the top rise and fall, which may be one shift and its end.
noise AS (
    SELECT
        direction, width, median(abs(jump)) AS usual,
        coalesce(quantile_cont(abs(jump), 0.9) FILTER (abs(nth - top) >= width AND abs(nth - bottom) >= width), usual) AS large
    FROM (
        SELECT *, arg_max(nth, (jump, nth)) OVER scale AS top, arg_min(nth, (jump, nth)) OVER scale AS bottom
        FROM jumps
        WINDOW scale AS (PARTITION BY direction, width)
    )
    GROUP BY direction, width
),
-- The jumps that stand out from that noise, each the largest in its neighbourhood.
candidate AS (
    SELECT direction, width, nth AS middle, jump
    FROM (
        SELECT *, max(abs(jump)) OVER (
            PARTITION BY direction, width ORDER BY nth ROWS BETWEEN UNBOUNDED PRECEDING AND width PRECEDING) AS earlier
        FROM jumps
    )
    JOIN noise USING (direction, width)
    JOIN (SELECT direction, 1.28 * quantile_cont(step_size, 0.8) AS step_size FROM point GROUP BY direction) USING (direction)
    JOIN (SELECT direction, least_change, least_share, step_s FROM directed) USING (direction)
    WHERE jump > greatest(least_change, least_share * abs(ahead - jump)) / 3 AND nth > $baseline_samples AND (
        -- In a series that drifts like a random walk, a jump must exceed what its steps could add up to.
        jump > $noise_multiple * if(large > 0.9 * step_size,
            greatest(large, step_size * sqrt(0.75 * greatest(width, apart_s / step_s))), large)
        -- Repeated shifts raise the noise estimate, so a jump far above all earlier ones also counts.
        OR nth > 6 * width AND jump > 2 * $noise_multiple * greatest(earlier, 2 * usual))
    QUALIFY nth = arg_max(nth, (jump, -nth))
        OVER (PARTITION BY direction, width ORDER BY nth RANGE BETWEEN width PRECEDING AND width FOLLOWING)
),
-- The level before and after each candidate.
level AS (
    SELECT
        direction, width, middle,
        median(y) FILTER (nth < middle - width // 2) AS before, median(y) FILTER (nth >= middle) AS after
    FROM candidate
    JOIN point USING (direction)
    WHERE nth BETWEEN middle - 6 * width AND middle + 2 * width - 1
    GROUP BY direction, width, middle
    HAVING after > before
),
-- A running sum that falls while the series is at its old level, and climbs while it is at the new one.
cusum AS (
    SELECT
        *, least(greatest((y - before) / (after - before), 0), 1) - 0.35 AS gain,
        sum(gain) OVER in_order AS total,
        median(y) OVER (in_order ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) > (before + after) / 2 AS beyond
    FROM level
    JOIN point USING (direction)
    WINDOW in_order AS (PARTITION BY direction, width, middle ORDER BY nth)
),
-- Where the shift starts and ends: at that sum's lowest and highest points.
extent AS (
    SELECT
        direction, width, middle,
        arg_min(nth, (round(total - gain, 6), -nth)) FILTER (nth BETWEEN middle - 2 * width AND middle + width) AS onset,
        arg_max(nth, (round(total, 6), nth)) FILTER (nth >= middle) AS ending
    FROM cusum
    GROUP BY direction, width, middle
),
-- Each unbroken run of samples at the new level, and the pause before it.
excursion AS (
    SELECT
        direction, width, middle, min(nth) AS start, count(*) AS length,
        start - lag(max(nth)) OVER (PARTITION BY direction, width, middle ORDER BY min(nth)) AS pause
    FROM (
        SELECT direction, width, middle, nth, nth - row_number() OVER (PARTITION BY direction, width, middle ORDER BY nth) AS run
        FROM cusum
        WHERE beyond
    )
    GROUP BY direction, width, middle, run
),
-- The candidates that have come and gone since the start, as checkpoints do, and so are normal.
periodic AS (
    SELECT direction, width, middle
    FROM (FROM excursion QUALIFY 3 * length >= max(length) OVER (PARTITION BY direction, width, middle))
    GROUP BY direction, width, middle
    HAVING count(*) >= $cycles AND min(start) <= 1.5 * max(pause) + 2
),
-- The size and times of each other candidate that lasts long enough.
measured AS (
    SELECT
        direction, width, middle, onset, any_value(before) AS before, median(y) FILTER (nth >= onset) AS after,
        avg(beyond::INTEGER) FILTER (nth < onset) AS seen_before, ending >= any_value(samples) - 2 AS ongoing,
        min(since_s) FILTER (nth = onset) AS since_s, min(tick) FILTER (nth = onset) AS first_s, max(tick) AS last_s,
        min({'source_id': source_id, 'line': line}) FILTER (nth = onset) AS cited
    FROM cusum
    JOIN extent USING (direction, width, middle)
    ANTI JOIN periodic USING (direction, width, middle)
    WHERE nth <= ending
    GROUP BY direction, width, middle, onset, ending
    HAVING ending - onset + 1 >= $lasting_samples
),
-- The shifts that pass their signal's floor, once each.
shift AS (
    SELECT
        capture_id, component, signal, series, role, cause, position, title, subject, unit, step_s, dated, sign > 0 AS rose,
        abs(before) AS was, abs(after) AS became, (after - before) / nullif(abs(before), 0) AS share,
        since_s, measured.first_s, measured.last_s, ongoing, cited.source_id, cited.line
    FROM measured
    JOIN directed USING (direction)
    WHERE after - before >= greatest(least_change, least_share * abs(before))
        AND measured.last_s - since_s >= $lasting_s
        -- A return to a level that was common before is no slowdown.
        AND (role <> 'outcome' OR seen_before < 0.25)
    -- Several window sizes, and each part of a ramp, find the same shift; keep the first.
    QUALIFY coalesce(onset - lag(onset) OVER (PARTITION BY direction ORDER BY onset, width, middle) > 2 * width, true)
),
-- Their two levels as text.
worded AS (
    SELECT *, [if(x >= 100, format('{:.0f}', x), format('{:.3g}', round(x, 4))) FOR x IN [was, became]] AS figures FROM shift
)
SELECT
    * EXCLUDE (figures),
    format('{} {} from {} to {}{}', subject, if(rose, 'rose', 'fell'), figures[1], figures[2], if(unit = '%', '%', ' ' || unit)) AS words
FROM worded
