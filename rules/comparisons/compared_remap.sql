-- title = "Whether each pending row remap or page retirement took effect"
WITH
-- Whether each GPU had a remap pending in each capture, and how many it had made.
reading AS (
    SELECT
        subject, step, label, bool_or(coalesce(remap_pending, retirement_pending)) AS pending, bool_or(remap_failure) AS failed,
        max(list_sum([remapped_correctable, remapped_uncorrectable, retired_single_bit, retired_double_bit])) AS repairs
    FROM gpu_state
    JOIN compared_part USING (capture_id, component)
    GROUP BY ALL
    HAVING pending IS NOT NULL
)
SELECT
    was.subject, was.label, was.step AS from_step, now.step,
    CASE
        WHEN now.step IS NULL OR now.repairs < was.repairs THEN 'unknown'
        WHEN now.failed THEN 'failed'
        WHEN now.pending THEN 'pending'
        ELSE 'took_effect'
    END AS status,
    CASE status
        WHEN 'took_effect' THEN 'The pending remap took effect'
        WHEN 'failed' THEN 'A remap was pending, and remapping is marked as failed'
        WHEN 'pending' THEN if(now.repairs > was.repairs, 'A further remap is pending', 'The remap is still pending')
        ELSE if(now.step IS NULL, 'A remap was pending, and no later capture reads this card',
            'A remap was pending, and the count of remaps has fallen, so this may be another card')
    END AS summary
FROM reading AS was
LEFT JOIN reading AS now ON now.subject = was.subject AND now.step > was.step
WHERE was.pending AND was.step < (SELECT max(step) FROM compared_input)
QUALIFY row_number() OVER (PARTITION BY was.subject ORDER BY was.step, now.step DESC) = 1
