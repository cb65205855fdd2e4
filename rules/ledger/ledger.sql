-- title = "Capacity, allocation and output in one row for each capture, and the rates between them"
WITH
-- The totals of the three ledgers. A figure is NULL where its records do not cover the window.
totals AS (
    SELECT
        capture_id, as_utc(open_s, 'stated') AS since, as_utc(close_s, 'stated') AS until,
        since_s IS NOT NULL AND until_s IS NOT NULL AS window_stated,
        asked OR capture_id IN (SELECT capture_id FROM ledger_sheet) AS asked,
        reference_rate, cost_per_gpu_hour, latency_objective_s,
        capacity.* EXCLUDE (capture_id, peak, knows_idle, knows_queue, knows_failed), allocation_basis,
        if(knows_held, coalesce(mig_hours, 0), NULL) AS mig_partition_hours,
        if(knows_held, coalesce(shared_hours, 0), NULL) AS slot_hours,
        if(knows_done, 'completions CSV', counted.basis) AS completion_basis,
        if(knows_done, coalesce(listed.attempts, 0), counted.accepted) AS accepted,
        if(knows_done, coalesce(listed.duplicates, 0), NULL) AS duplicates,
        if(knows_done, coalesce(listed.retried, 0), NULL) AS retried,
        if(knows_done, coalesce(losses, 0), losses) AS lost,
        knows_done OR covered AS covered
    FROM ledger_window
    LEFT JOIN ledger_capacity AS capacity USING (capture_id)
    LEFT JOIN (FROM ledger_listed_output WHERE status = 'accepted') AS listed USING (capture_id)
    LEFT JOIN ledger_counted_output AS counted USING (capture_id)
    LEFT JOIN (SELECT capture_id, sum(attempts) AS losses FROM ledger_loss GROUP BY ALL) USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, round(sum(mig_partition_hours), 6) AS mig_hours, round(sum(slot_hours), 6) AS shared_hours
        FROM ledger_holder GROUP BY capture_id
    ) USING (capture_id)
    LEFT JOIN (
        SELECT capture_id, string_agg(DISTINCT origin, ', ' ORDER BY origin) AS allocation_basis
        FROM (SELECT capture_id, unnest(origins) AS origin FROM ledger_holding) GROUP BY ALL
    ) USING (capture_id)
)
SELECT
    * EXCLUDE (covered),
    if(covered, accepted / nullif(allocated_gpu_hours, 0), NULL) AS accepted_per_allocated_gpu_hour,
    if(covered, accepted / nullif(capacity_gpu_hours, 0), NULL) AS accepted_per_available_gpu_hour,
    round(1 - accepted_per_allocated_gpu_hour / reference_rate, 12) AS shortfall,
    cost_per_gpu_hour * capacity_gpu_hours AS cost,
    if(covered, cost / nullif(accepted, 0), NULL) AS cost_per_accepted
FROM totals
WHERE asked OR since IS NOT NULL
