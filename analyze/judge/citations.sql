-- Tie each finding to its events and to the lines that prove it.
INSERT INTO finding_event BY NAME
SELECT capture_id, finding_id, event_id FROM draft_event JOIN ranked_draft USING (capture_id, draft_id);

INSERT INTO finding_evidence BY NAME
WITH burst AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY capture_id, event_id ORDER BY source_id, line) AS nth
    FROM event_burst
    -- The first lines of an event in each log that has it.
    QUALIFY row_number() OVER (PARTITION BY capture_id, event_id, source_id ORDER BY line) <= 2
), cited AS (
    SELECT
        capture_id, finding_id,
        coalesce(burst.source_id, hit.source_id) AS source_id,
        coalesce(burst.line, hit.line) AS line,
        min(priority) AS priority,
        min(coalesce(nth, 1)) AS nth
    FROM hit
    JOIN draft USING (capture_id, rule, component, key)
    JOIN ranked_draft USING (capture_id, draft_id)
    LEFT JOIN burst USING (capture_id, event_id)
    GROUP BY ALL
), chosen AS (
    -- One line of every event comes before a second line of any.
    SELECT *
    FROM cited
    SEMI JOIN source_line USING (capture_id, source_id, line)
    QUALIFY row_number() OVER (PARTITION BY capture_id, finding_id ORDER BY nth, priority, source_id, line) <= 16
)
SELECT
    capture_id, finding_id, source_id, line,
    row_number() OVER (PARTITION BY capture_id, finding_id ORDER BY priority, source_id, line) AS position
FROM chosen;
