-- title = """\
--     Each slowdown with its lead, the suspect that moved first. Only the worst is kept for each rule and \
--     component"""
-- columns_of = ["slowdown"]
-- [columns]
-- component = "The part that the suspect points to"
-- line = "The suspect's line"
-- cause = "The suspect's cause, from the `slowdown_cause` catalog, or unknown"
-- timing = "The suspect moved `before` the slowdown or `with` it"
-- rule = "The gray rule for that cause"
-- summary = "The slowdown and its suspect in a sentence"
-- first_at = "`first_s` as a time, UTC; NULL unless `dated`"
-- last_at = "The same for `last_s`"
-- state = "active or recovered"
-- occasions = "How many slowdowns had this rule and component"
WITH
-- Each slowdown's first suspect, and the part to blame: the host, if the same cause shows on several.
chosen AS (
    SELECT
        suspect.*,
        CASE
            WHEN count(DISTINCT (component, if(signal LIKE 'port%', series, ''))) OVER (PARTITION BY slowdown_id, cause) > 1 THEN 'host'
            WHEN signal LIKE 'port%' THEN 'port/' || series
            ELSE component
        END AS part
    FROM slowdown_suspect AS suspect
    JOIN slowdown_cause AS known USING (cause)
    WHERE may_lead
    -- A straggler comes last: it shows where the trouble is, while any other suspect shows what it is.
    QUALIFY row_number() OVER (PARTITION BY slowdown_id ORDER BY
        cause = 'straggler', if(timing = 'before', -round(ahead_s), 0), known.position, suspect.position NULLS FIRST, words, component) = 1
),
-- Each slowdown with that suspect in a sentence. Dips and timeouts with no suspect are left out.
lead AS (
    SELECT
        slowdown.*, coalesce(cause, 'unknown') AS cause, coalesce(part, 'host') AS component, timing,
        chosen.source_id, chosen.line,
        concat(brief, CASE
            WHEN chosen.cause IS NULL THEN ', and nothing that was measured moved before it'
            WHEN kind = 'dips' THEN ', in step with '
            WHEN timing = 'with' THEN ', just as '
            WHEN ahead_s < 90 THEN format(', {:.0f} s after ', ahead_s)
            ELSE format(', {:.0f} min after ', ahead_s / 60)
        END, chosen.words) AS sentence
    FROM slowdown
    LEFT JOIN chosen USING (capture_id, slowdown_id)
    WHERE chosen.cause IS NOT NULL OR kind = 'shift'
)
SELECT
    lead.* EXCLUDE (sentence, brief, ongoing), rule, upper(sentence[1]) || sentence[2:] AS summary,
    if(dated, make_timestamp(round(first_s)::BIGINT * 1000000), NULL) AS first_at,
    if(dated, make_timestamp(round(last_s)::BIGINT * 1000000), NULL) AS last_at,
    if(ongoing, 'active', 'recovered') AS state,
    count(*) OVER alike AS occasions
FROM lead
JOIN slowdown_cause USING (cause)
WINDOW alike AS (PARTITION BY capture_id, rule, component)
QUALIFY row_number() OVER (alike ORDER BY kind <> 'shift', NOT ongoing, share DESC, slowdown_id) = 1
