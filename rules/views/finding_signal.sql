-- title = """\
--     The series of `signal_sample` that each gray finding rests on. Join `finding` by capture, rule and \
--     component"""
-- [columns]
-- rule = "The finding's rule"
-- component = "The finding's component"
-- signal_component = "The series' component"
-- signal = "The series' signal"
-- series = "Its name within that signal"
-- role = "outcome (it got worse), suspect (it shows the finding's cause) or context"
-- moved_at = "When it moved, UTC; NULL in a log with no times"
-- position = "Its order under the finding, from 1: by time, with context last"
WITH
-- The series behind each lead: those that worsened, and those that moved around them.
used AS (
    SELECT
        capture_id, rule, component, outcome.component AS signal_component, outcome.signal, outcome.series,
        'outcome' AS role, first_s, dated
    FROM (SELECT *, unnest(outcomes) AS outcome FROM slowdown_lead)
    UNION ALL
    SELECT
        capture_id, rule, lead.component, suspect.component, signal, series,
        if(suspect.cause = lead.cause AND suspect.timing <> 'after', 'suspect', 'context'), suspect.first_s, dated
    FROM slowdown_lead AS lead
    JOIN slowdown_suspect AS suspect USING (capture_id, slowdown_id)
)
SELECT
    capture_id, rule, component, signal_component, signal, series, max(role) AS role,
    if(bool_and(dated), make_timestamp(round(min(first_s))::BIGINT * 1000000), NULL) AS moved_at,
    row_number() OVER (PARTITION BY capture_id, rule, component
        ORDER BY max(role) = 'context', min(first_s), max(role) DESC, signal, signal_component, series) AS position
FROM used
WHERE signal IS NOT NULL
GROUP BY capture_id, rule, component, signal_component, signal, series
