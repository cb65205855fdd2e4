-- title = "Faults on a GPU or NVSwitch that only echo a graver fault at the other end of its NVLinks"
-- thresholds.after_s = 180
-- thresholds.before_s = 30
-- [columns]
-- event_id = "The echo: an SXid, or the gravest event of a GPU's episode"
-- origin_event_id = "The fault on another component that it echoes"
WITH
-- How does each fault rank as an origin, and up to which rank can it be an echo?
fault AS (
    SELECT
        capture_id, boot, component, event_id, first_tick,
        -- 1 is a dead GPU, 2 a switch, 3 a GPU whose own link failed, 4 one that blames its peer, 5 another grave fault.
        CASE
            WHEN family IN ('bus', 'halt') AND weight <= 5 OR code = 119 THEN 1
            WHEN effective_code IN (74, 136, 149, 155) AND family <> 'notice' THEN if(blames_others, 4, 3)
            WHEN family IN ('memory', 'halt', 'link') OR family = 'recovery' AND contains(details[-1], 'Reboot') THEN 5
        END AS origin_rank,
        CASE
            WHEN effective_code = 74 OR effective_code BETWEEN 144 AND 150 THEN least(origin_rank, 4)
            -- A reboot request reaches healthy GPUs too.
            WHEN family = 'recovery' AND contains(details[-1], 'Reboot') THEN 5
            WHEN family IN ('recovery', 'cleanup') THEN 4
        END AS echoes_up_to
    FROM gpu_fault
    WHERE event_id = lead_event_id
    UNION ALL
    SELECT capture_id, boot, component, event_id, first_tick, if(fatal, 2, NULL), if(hot, NULL, 2) FROM nvswitch_fault
),
-- Which origin near it in time has the lowest rank?
nearby AS (
    SELECT
        *,
        min(if(origin_rank IS NULL, NULL, {'rank': origin_rank, 'event_id': event_id, 'component': component})) OVER (
            PARTITION BY capture_id, boot ORDER BY first_tick RANGE BETWEEN $after_s PRECEDING AND $before_s FOLLOWING
        ) AS origin
    FROM fault
)
SELECT capture_id, event_id, origin.event_id AS origin_event_id
FROM nearby
WHERE origin.rank <= echoes_up_to AND origin.component <> component
