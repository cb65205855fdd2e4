-- title = "Each fact that the operator states, with the part that it means or the reason why that is unclear"
-- thresholds.widest_zone_s = 50400
-- columns_of = ["operator_fact"]
-- [columns]
-- component = "The part that it means; NULL if there is a `problem`"
-- problem = "Words for a summary: why the part is unclear or unfit for this test"
-- label = "The label of the part that fits"
-- by_place = "The operator named the part by something other than its UUID or serial number"
-- slack = "The doubt about its time, where it has a zone and the log has none"
-- not_before = "The earliest that it can have been done, on the clock of the events"
-- not_after = "The latest, likewise"
-- day = "Its date, as YYYY-MM-DD"
-- words = "Words for a summary: what was done, and its result"
-- stands = "It is the latest of its kind for this part, where a test that decided nothing comes last"
WITH
-- Which parts fit the name in each fact?
matching_part AS (
    SELECT
        fact.capture_id, source_id, line,
        count(*) AS fits, min(component) AS fit, min(component.kind) AS part_kind, min(label) AS label,
        min(address) AS address,
        bool_and(lower(part) NOT IN (lower(coalesce(uuid, '')), lower(coalesce(serial, '')))) AS by_place
    FROM operator_fact AS fact
    JOIN component ON component.capture_id = fact.capture_id AND (
        list_contains([lower(component), lower(address), lower(uuid), lower(serial)], lower(part))
        OR gpu_index::VARCHAR = regexp_extract(lower(part), '^(?:gpu ?)?(\d{1,3})$', 1))
    GROUP BY ALL
),
-- Which GPU had the latest grave fault?
last_to_fail AS (
    SELECT capture_id, arg_max(component, event_id) AS last_failed
    FROM gpu_fault
    WHERE family IN ('bus', 'halt', 'init', 'memory')
    GROUP BY ALL
),
-- Which addresses have held more than one card?
shared_slot AS (
    SELECT capture_id, address
    FROM (SELECT capture_id, address, component FROM log_alias UNION SELECT capture_id, address, component FROM component)
    GROUP BY ALL
    HAVING count(*) > 1
)
SELECT
    capture_id, source_id, line, kind, part, result, fact.note, first_wall, last_wall, clock, label, by_place,
    CASE
        WHEN fits IS NULL THEN 'matches nothing in this evidence'
        WHEN fits > 1 THEN format('fits {} parts in this evidence', fits)
        WHEN kind = 'field_diagnostic' AND part_kind <> 'gpu' THEN 'is not a GPU'
        WHEN kind = 'swap_test' AND part_kind = 'host' THEN 'is not a part that can be swapped'
        -- An address names a slot, and after a swap the card in it may be the good one.
        WHEN by_place AND part_kind = 'gpu' AND result = 'followed_card' AND last_failed <> fit
            THEN 'names a slot, and the latest fault was in another'
        WHEN by_place AND kind = 'field_diagnostic' AND shared_slot.address IS NOT NULL
            THEN 'names a slot that has held more than one card'
    END AS problem,
    if(problem IS NULL, fit, NULL) AS component,
    -- A zoned date against a log in an unknown zone is only sure to within the widest offset.
    to_seconds(if(clock = 'utc' AND utc_offset_s IS NULL, $widest_zone_s, 0)) AS slack,
    first_wall - to_seconds(if(clock = 'utc', 0, coalesce(utc_offset_s, 0))) - slack AS not_before,
    last_wall - to_seconds(if(clock = 'utc', 0, coalesce(utc_offset_s, 0))) + slack AS not_after,
    strftime(first_wall, '%Y-%m-%d') AS day,
    CASE kind
        WHEN 'reseat' THEN 'reseated'
        WHEN 'power_cycle' THEN 'power-cycled'
        WHEN 'field_diagnostic' THEN 'Field Diagnostic gave ' || upper(result)
        ELSE 'swapped, and the fault ' || CASE result
            WHEN 'followed_card' THEN 'followed the card'
            WHEN 'stayed_with_slot' THEN 'stayed with the slot'
            ELSE 'did not come back' END
    END AS words,
    -- A test that decided nothing does not overturn an earlier one.
    row_number() OVER (
        PARTITION BY capture_id, kind, if(problem IS NULL, fit, part)
        ORDER BY result IN ('retest', 'not_reproduced'), first_wall DESC, source_id DESC, line DESC) = 1 AS stands
FROM operator_fact AS fact
JOIN capture USING (capture_id)
LEFT JOIN matching_part USING (capture_id, source_id, line)
LEFT JOIN last_to_fail USING (capture_id)
LEFT JOIN shared_slot USING (capture_id, address)
