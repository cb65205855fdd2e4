-- title = "What NVIDIA's catalogs say about each code in a finding"
WITH generation AS (
    SELECT capture_id, component, min(generation) AS generation
    FROM component
    JOIN xid_generation ON regexp_matches(model, model_pattern)
    WHERE kind = 'gpu'
    GROUP BY ALL
), cited AS (
    SELECT DISTINCT capture_id, finding_id, effective_code AS code, generation
    FROM finding_event
    JOIN gpu_fault USING (capture_id, event_id)
    LEFT JOIN generation USING (capture_id, component)
), item AS (
    SELECT
        capture_id, finding_id, weight * 1000 + code AS position, 'Xid ' || code AS name,
        concat_ws('. ',
            'NVIDIA''s action: ' || first_step.words
                || coalesce('; to look further, ' || if(follow_up IN ('IGNORE', nvidia_action), NULL, next_step.words), ''),
            hint,
            CASE
                WHEN generation = 'older' AND status = 'active' THEN 'The catalog covers Ampere and later, and this GPU is older'
                WHEN generation <> 'older' AND NOT list_contains(string_split(generations, ' '), generation)
                    THEN format('The catalog does not list it for the {} generation', generation)
            END) AS guidance
    FROM cited
    JOIN xid USING (code)
    LEFT JOIN xid_action AS first_step ON first_step.bucket = nvidia_action
    LEFT JOIN xid_action AS next_step ON next_step.bucket = follow_up
    UNION
    SELECT capture_id, finding_id, code, 'SXid ' || code, hint
    FROM finding_event
    JOIN nvswitch_fault USING (capture_id, event_id)
    UNION
    SELECT
        capture_id, finding_id, 100000 + coalesce(link, 0), coalesce('Link ' || link, 'Every link'),
        concat_ws(', ', sign, meaning)
    FROM finding_event
    JOIN gpu_fault_link USING (capture_id, event_id)
    WHERE link IS NOT NULL OR meaning IS NOT NULL
)
SELECT capture_id, finding_id, 'About these codes' AS heading, position, format('{}: {}.', name, guidance) AS text
FROM item
JOIN finding USING (capture_id, finding_id)
WHERE guidance <> '' AND caused_by IS NULL AND starts_with(rule, 'xid/')
QUALIFY row_number() OVER (PARTITION BY capture_id, finding_id ORDER BY position, text) <= 12
