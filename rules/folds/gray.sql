-- title = "A slowdown's lead folds under a fault that confirms it, and takes in the mere symptoms of the same trouble"
-- thresholds.within_s = 1800
-- thresholds.clock_slack_s = 120
WITH
-- Which findings name a slowdown's leading suspect?
lead AS (
    SELECT draft.*, cause, related, stalls
    FROM slowdown_lead
    JOIN slowdown_cause USING (cause, rule)
    JOIN draft USING (capture_id, rule, component)
),
-- Which other findings are close to a lead in time, and are they faults or related to it?
near AS (
    SELECT
        lead.draft_id AS lead_id, other.draft_id AS other_id, other.rule, cause, stalls,
        other.verdict IN ('replace', 'repair', 'reset', 'configuration') AS is_fault,
        is_listed(other.rule, related) AND (
            lead.component IN (other.component, 'host') OR other.component = 'host'
            OR cause = 'network' AND other.component NOT LIKE 'port/%') AS is_related,
        epoch(other.first_at) - epoch(lead.first_at) AS later_s
    FROM lead
    JOIN draft AS other USING (capture_id)
    WHERE other.draft_id <> lead.draft_id
        AND coalesce(epoch(other.first_at) - epoch(lead.last_at) <= $within_s, true)
        AND coalesce(epoch(lead.first_at) - epoch(other.last_at) <= $within_s, other.state = 'active')
)
SELECT lead_id AS effect, other_id AS cause
FROM near
-- With no suspect of its own, a slowdown takes only a fault that began just before it.
WHERE is_related AND is_fault AND (cause <> 'unknown' OR later_s BETWEEN -$within_s AND $clock_slack_s)
    OR cause = 'unknown' AND rule IN ('gray/storage_starved', 'gray/cpu_starved', 'gray/swapping') AND abs(later_s) <= $within_s
UNION ALL
SELECT other_id, lead_id
FROM near
WHERE is_related AND NOT is_fault AND cause NOT IN ('unknown', 'straggler') AND rule NOT LIKE 'xid/%'
    OR stalls AND rule IN ('job/collective_timeout', 'job/engine_stalled')
