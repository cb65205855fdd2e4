-- title = "The gray rules' findings, a row for each line that they cite"
-- columns_of = ["slowdown_lead"]
-- [columns]
-- priority = "1 for the suspect's line, then up to four lines of what got worse"
SELECT
    capture_id, rule, component, summary, state, first_at, last_at, event_id,
    unnest([{'priority': nth, 'source_id': cited.source_id, 'line': cited.line}
        FOR cited, nth IN [{'source_id': source_id, 'line': line}]
            || [{'source_id': outcome.source_id, 'line': outcome.line} FOR outcome IN outcomes[:4]]], recursive := true)
FROM slowdown_lead
