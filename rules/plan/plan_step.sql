-- title = "The steps of each host's plan, in words and in order"
WITH
-- Which findings does each step serve, and is it done for all of them?
step_findings AS (
    SELECT
        capture_id, step_id, variant, detail, list(finding_id ORDER BY task_id) AS findings,
        if(bool_and(done IS NOT NULL), arg_min(done, task_id), NULL) AS done
    FROM plan_task
    GROUP BY capture_id, step_id, variant, detail
),
-- Which parts does the step's title name?
step_parts AS (
    SELECT step_id, list(label ORDER BY first_task) AS labels
    FROM (SELECT step_id, label, min(task_id) AS first_task FROM plan_task WHERE is_named GROUP BY ALL)
    GROUP BY step_id
),
-- What are its commands, in order?
step_commands AS (
    SELECT step_id, list(command ORDER BY place) AS commands FROM plan_command GROUP BY step_id
)
SELECT
    capture_id, row_number() OVER (PARTITION BY capture_id ORDER BY step_id) AS position, step,
    replace(title, '{parts}', CASE len(labels)
        WHEN 1 THEN labels[1]
        WHEN 2 THEN labels[1] || ' and ' || labels[2]
        ELSE concat(labels[1], ', ', labels[2], ' and ', if(len(labels) = 3, labels[3], concat(len(labels) - 2, ' more')))
    END) AS title,
    step_findings.detail, coalesce(step_commands.commands, []) AS commands, done, findings
FROM step_findings
JOIN remedy_step ON remedy_step.position = variant
JOIN step_parts USING (step_id)
LEFT JOIN step_commands USING (step_id)
