-- title = "Each GPU that is at different places in two captures, and any doubt that it really changed slots"
WITH
-- Each GPU in each capture.
gpu AS (
    SELECT
        part.*, host_serial, is_guest, machine_name, module_id,
        count(*) FILTER (in_inventory) OVER (PARTITION BY step) AS gpus
    FROM compared_part AS part
    JOIN compared_capture USING (step, capture_id, machine)
    LEFT JOIN (SELECT capture_id, component, max(module_id) AS module_id FROM gpu_state GROUP BY ALL)
        USING (capture_id, component)
    WHERE kind = 'gpu'
),
-- Each GPU that two captures both show.
in_two AS (
    SELECT
        earlier.subject, earlier.step AS from_step, later.step, earlier, later,
        count(*) OVER (PARTITION BY earlier.step, later.step) AS in_both
    FROM gpu AS earlier
    JOIN gpu AS later ON later.subject = earlier.subject AND later.step > earlier.step
)
SELECT
    subject, from_step, step,
    CASE
        WHEN NOT coalesce(earlier.uuid = later.uuid, earlier.serial = later.serial, false)
            THEN 'no serial or UUID shows that it is the same card'
        WHEN earlier.is_guest OR later.is_guest THEN 'a virtual machine does not show the physical slot'
        WHEN earlier.machine <> later.machine THEN CASE
            WHEN in_both > 1 AND in_both >= earlier.gpus THEN 'all the GPUs moved together, perhaps with their baseboard'
            WHEN NOT coalesce(earlier.host_serial <> later.host_serial, least(earlier.gpus, later.gpus) > in_both)
                THEN 'the host may only have been renamed' END
        WHEN earlier.module_id <> later.module_id THEN NULL
        -- Firmware may number the buses anew, but that keeps the cards in order.
        WHEN EXISTS (
            FROM in_two AS other
            WHERE (other.from_step, other.step) = (in_two.from_step, in_two.step)
                AND (other.earlier.address < in_two.earlier.address) <> (other.later.address < in_two.later.address)
        ) THEN NULL
        WHEN later.gpus <= earlier.gpus AND EXISTS (
            FROM gpu WHERE gpu.step = in_two.step AND gpu.address = in_two.earlier.address AND is_newcomer AND is_identified
        ) THEN NULL
        ELSE 'the buses may only have been numbered anew'
    END AS doubt
FROM in_two
WHERE earlier.machine <> later.machine OR earlier.address <> later.address
