-- title = "The steps of each host's plan, in words and in order"
WITH gathered AS (
    SELECT
        capture_id, step_id, variant, detail, list(finding_id ORDER BY task_id) AS findings,
        if(bool_and(done IS NOT NULL), arg_min(done, task_id), NULL) AS done
    FROM plan_task
    GROUP BY capture_id, step_id, variant, detail
), named AS (
    SELECT step_id, list(label ORDER BY first_task) AS labels
    FROM (SELECT step_id, label, min(task_id) AS first_task FROM plan_task WHERE is_named GROUP BY ALL)
    GROUP BY step_id
), commanded AS (
    SELECT step_id, list(command ORDER BY place) AS commands FROM plan_command GROUP BY step_id
)
SELECT
    capture_id, row_number() OVER (PARTITION BY capture_id ORDER BY step_id) AS position, step,
    replace(title, '{parts}', CASE len(labels)
        WHEN 1 THEN labels[1]
        WHEN 2 THEN labels[1] || ' and ' || labels[2]
        ELSE concat(labels[1], ', ', labels[2], ' and ', if(len(labels) = 3, labels[3], concat(len(labels) - 2, ' more')))
    END) AS title,
    gathered.detail, coalesce(commanded.commands, []) AS commands, done, findings
FROM gathered
JOIN remedy_step ON remedy_step.position = variant
JOIN named USING (step_id)
LEFT JOIN commanded USING (step_id)
