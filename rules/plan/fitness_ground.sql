-- title = """\
--     Each thing that bears on whether a host can take work: no, unknown (NULL) or yes. Of those \
--     with the same answer, the lowest `precedence` gives the reason. A new condition is one more branch"""
SELECT
    capture_id, CASE takes_work WHEN 'no' THEN false WHEN 'yes' THEN true END AS can_take_work,
    if(takes_work = 'no', 'Not until the fault on ' || label || ' is dealt with', reason) AS reason,
    [10, rank] AS precedence
FROM plan_finding
WHERE takes_work <> 'yes' OR plan_finding.reason IS NOT NULL
UNION ALL
SELECT capture_id, NULL, label || ' were not checked', [20, position]
FROM coverage JOIN topic USING (topic)
WHERE essential AND status = 'no_evidence'
UNION ALL
SELECT capture_id, NULL, 'No GPU''s state was read', [30] FROM platform WHERE 'gpus_read' NOT IN traits
UNION ALL
SELECT capture_id, true, 'Nothing that was checked stands in the way', [99] FROM capture
