-- title = "Each fault of each part over all the captures: where it was first and last seen, and which capture judges it"
WITH
-- The first capture that shows each fault of each part.
first_seen AS (
    SELECT subject, fault, min(step) AS origin_step
    FROM compared_sighting
    -- Old log lines are no fault of another part that now has the same address.
    WHERE is_live OR NOT is_repeat
    GROUP BY ALL
    HAVING bool_or(counted)
),
-- The last finding that shows it as present, or else the first.
latest AS (
    SELECT DISTINCT ON (subject, fault) sighting.*, origin_step
    FROM first_seen
    JOIN compared_sighting AS sighting USING (subject, fault)
    WHERE step = origin_step OR step > origin_step AND is_live
    ORDER BY subject, fault, step DESC, is_live DESC, rank
),
-- The machine that each part was last seen in, and that machine's last capture.
whereabouts AS (
    SELECT subject, arg_max(machine, (step, component)) AS final_machine, arg_max(last_step, (step, component)) AS final_step
    FROM compared_part
    JOIN compared_capture USING (step, machine)
    GROUP BY ALL
)
SELECT
    latest.*, final_machine, final_step,
    -- A later, milder sign does not withdraw a verdict to replace the part.
    EXISTS (
        FROM compared_sighting AS was WHERE (was.subject, was.fault, was.verdict) = (latest.subject, latest.fault, 'replace')
    ) OR EXISTS (
        FROM compared_call AS was WHERE (was.subject, was.fault, was.verdict) = (latest.subject, latest.fault, 'replace')
    ) AS is_condemned
FROM latest
JOIN whereabouts USING (subject)
