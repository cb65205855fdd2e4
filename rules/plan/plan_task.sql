-- title = "Which variant of each step is offered, and which findings it serves"
WITH
-- Which variant (row of remedy_step.tsv) of each step does a host get?
offered AS (
    -- A variant that is still due wins over one whose work is done.
    SELECT DISTINCT ON (capture_id, step) capture_id, variant
    FROM plan_option
    WHERE fits
    ORDER BY done IS NOT NULL, variant
),
-- Which steps does each finding call for, and which variant would it get alone?
served AS (
    SELECT capture_id, step, finding_id, min(variant) AS own_variant FROM plan_option WHERE fits GROUP BY ALL
),
-- What is each task: one offered step for one finding?
task AS (
    SELECT
        capture_id, variant, finding_id, label, gpu, done, plan_finding.commands AS own_commands,
        if(detail = '{action}', action, detail) AS detail,
        row_number() OVER (ORDER BY capture_id, variant, own_variant, rank) AS task_id
    FROM plan_option
    JOIN offered USING (capture_id, variant)
    JOIN served USING (capture_id, step, finding_id)
    JOIN plan_finding USING (capture_id, finding_id)
    JOIN remedy_step ON position = variant
)
SELECT
    *, min(task_id) OVER same_step AS step_id,
    -- A step names the parts for which it is still due, or all of them once it is done.
    done IS NULL OR bool_and(done IS NOT NULL) OVER same_step AS is_named
FROM task
WINDOW same_step AS (PARTITION BY capture_id, variant, detail)
