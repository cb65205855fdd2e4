-- Group the rules' rows into findings that are not yet folded or ranked.
INSERT INTO component BY NAME FROM unknown_parts('hit');

CREATE TABLE scratch.draft AS
SELECT
    row_number() OVER (ORDER BY capture_id, rule, hit.component, key) AS draft_id,
    capture_id, rule, hit.component, key,
    any_value(rule.verdict) AS verdict,
    arg_min(summary, (priority, source_id, line, summary)) AS summary,
    arg_min_null(confidence, (priority, source_id, line, confidence)) AS confidence,
    coalesce(min(hit.state), if(bool_or(boot.latest) IS false, 'untested', 'active')) AS state,
    min(coalesce(hit.first_at, event.first_at)) AS first_at,
    max(coalesce(hit.last_at, event.last_at)) AS last_at,
    bool_or(hit.event_id IS NOT NULL AND event.first_at IS NULL) AS has_undated_event
FROM hit
JOIN rule USING (rule)
LEFT JOIN event USING (capture_id, event_id)
LEFT JOIN boot USING (capture_id, boot)
GROUP BY capture_id, rule, hit.component, key;

CREATE TABLE scratch.draft_event AS
SELECT DISTINCT draft_id, capture_id, event_id
FROM draft
JOIN hit USING (capture_id, rule, component, key)
WHERE event_id IS NOT NULL;

CREATE TABLE scratch.fold_pair (effect BIGINT, cause BIGINT);
