-- title = """\
--     Each slowdown: measures of progress that worsened together, a collective that timed out, or GPU load \
--     that keeps dipping"""
-- thresholds.together_s = 600
-- thresholds.timeout_s = 600
-- [columns]
-- event_id = "The timeout's event"
-- slowdown_id = "A number for the slowdown"
-- kind = "shift, timeout or dips"
-- dated = "Its times are epoch seconds, and not from a log with no times"
-- since_s = "When all was last well"
-- first_s = "When it first showed"
-- last_s = "When it last showed"
-- step_s = "The interval between samples; 0 for a timeout"
-- ongoing = "It lasts to the end of the history; always true for a timeout or dips"
-- share = "Its size: the largest relative change, or the share of the time in dips; 0 for a timeout"
-- outcomes = """\
--     What got worse, the most telling first: `component`, `signal`, `series`, `words`, `source_id` and \
--     `line`"""
-- brief = "The first of those in a few words"
-- models = "The first part of each one's series, which for a model server is the model"
WITH
-- Each shift in throughput, latency or errors. One that is well after the last opens a new slowdown.
outcome_shift AS (
    SELECT
        *,
        coalesce(first_s - lag(first_s) OVER (PARTITION BY capture_id ORDER BY first_s, position, series)
            > greatest($together_s, 3 * step_s), true) AS opens
    FROM signal_shift
    WHERE role = 'outcome'
),
-- Those shifts numbered by slowdown, with their size in words.
worded AS (
    SELECT
        *, sum(opens::INTEGER) OVER (PARTITION BY capture_id ORDER BY first_s, position, series) AS wave,
        words || coalesce(CASE
            WHEN share >= 1 THEN format(' ({:.1f} times)', 1 + share)
            ELSE format(' ({}{:.0f}%)', if(rose, '+', '-'), 100 * share) END, '') AS sized,
        concat(if(regexp_matches(signal, '^(samples|step|progress)_'), title, subject), if(rose, ' rose ', ' fell '), CASE
            WHEN unit = '%' OR share IS NULL THEN regexp_extract(words, ' (to [\d.]+(%| [^\d]+))$', 1)
            WHEN share >= 1 THEN format('{:.1f}-fold', 1 + share)
            ELSE format('{:.0f}%', 100 * share) END) AS brief
    FROM outcome_shift
),
-- The three kinds of slowdown, in the same columns.
of_any_kind AS (
    SELECT
        capture_id, 'shift' AS kind, bool_and(dated) AS dated, arg_min(since_s, (first_s, since_s)) AS since_s,
        min(first_s) AS first_s, max(last_s) AS last_s, max(step_s) AS step_s, bool_or(ongoing) AS ongoing, max(share) AS share,
        list({'component': component, 'signal': signal, 'series': series, 'words': sized, 'source_id': source_id, 'line': line}
            ORDER BY position, share DESC, series, first_s) AS outcomes,
        first(brief ORDER BY position, share DESC, series, first_s) AS brief, NULL::BIGINT AS event_id
    FROM worded
    GROUP BY capture_id, wave
    UNION ALL
    SELECT
        capture_id, 'dips', true, first_s - step_s, first_s, last_s, step_s, true, time_share,
        [(gpu, 'utilization_pct', '', dip_words, cited.source_id, cited.line)], dip_words, NULL
    FROM load_dip
    UNION ALL
    -- The stall began one timeout before the message.
    SELECT
        capture_id, 'timeout', true, epoch(first_at) - $timeout_s, epoch(first_at), epoch(last_at), 0, true, 0,
        [('host', NULL, '', 'a collective timed out', NULL, NULL)], 'a collective timed out', event_id
    FROM event
    SEMI JOIN signal_history USING (capture_id)
    WHERE kind = 'job_nccl_timeout' AND first_at IS NOT NULL
)
SELECT
    *, row_number() OVER (ORDER BY capture_id, first_s, kind, event_id) AS slowdown_id,
    [split_part(outcome.series, ', ', 1) FOR outcome IN outcomes] AS models
FROM of_any_kind
