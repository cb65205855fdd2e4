-- title = "The pods, jobs and processes that held a GPU, or ran on the host, when it had a fault"
-- thresholds.crash_within_s = 600
-- thresholds.clock_slack_s = 10
-- thresholds.most = 100
WITH fault AS (
    SELECT
        capture_id, finding_id, component, part.kind = 'gpu' AS of_gpu,
        coalesce(event.first_at, finding.first_at) AS first_at, coalesce(event.last_at, finding.last_at) AS last_at
    FROM finding
    JOIN component AS part USING (capture_id, component)
    LEFT JOIN finding_event USING (capture_id, finding_id)
    LEFT JOIN (SELECT capture_id, event_id, first_at, last_at FROM event) AS event USING (capture_id, event_id)
    WHERE if(of_gpu, verdict IN ('replace', 'repair', 'reset', 'software', 'inconclusive'),
        -- A fault of the host hits all that ran there, if it has a time.
        finding.first_at IS NOT NULL AND NOT is_listed(rule, 'job/* scheduler/* disk/*')
            AND (verdict IN ('replace', 'repair', 'reset') OR rule = 'upkeep/unexpected_reboot'))
), ending AS (
    SELECT capture_id, 'pod' AS kind, namespace, name, failed_at AS happened_at, 'exited with code ' || exit_code AS how FROM pod_state
    UNION ALL
    SELECT capture_id, 'job', NULL, job_id, end_at, 'ended as ' || state FROM slurm_run WHERE state <> 'COMPLETED'
), linked AS (
    SELECT
        fault.capture_id, finding_id, held.kind, concat(held.namespace || '/', held.name) AS name,
        bool_or(of_gpu AND held.component IS NOT NULL) AS exact, bool_or(of_gpu) AS of_gpu,
        bool_or(start_at <= last_at) AS at_the_time, bool_and(finished) AS finished,
        min(how) FILTER (epoch(happened_at) - epoch(first_at) BETWEEN -$clock_slack_s AND $crash_within_s) AS how,
        list_sort(list_distinct(flatten(list(ranks)))) AS ranks, min(model) AS model,
        min(nullif(sharing, 'exclusive')) AS sharing
    FROM fault
    JOIN placement AS held ON held.capture_id = fault.capture_id AND on_host
        AND (NOT of_gpu OR coalesce(held.component = fault.component, true))
    LEFT JOIN ending ON (ending.capture_id, ending.kind, ending.name) = (held.capture_id, held.kind, held.name)
        AND ending.namespace IS NOT DISTINCT FROM held.namespace
    WHERE if(first_at IS NULL, NOT finished,
        coalesce(start_at <= last_at, of_gpu) AND coalesce(epoch(end_at) >= epoch(first_at) - $clock_slack_s, NOT finished))
    GROUP BY fault.capture_id, finding_id, held.kind, held.namespace, held.name
)
SELECT
    capture_id, finding_id, kind, name,
    concat(
        CASE
            WHEN NOT of_gpu THEN 'Ran on this host'
            WHEN NOT exact THEN 'Held a GPU of this host, perhaps another'
            WHEN how IS NOT NULL AND NOT finished THEN 'Holds this GPU'
            ELSE 'Held this GPU'
        END,
        CASE
            WHEN how IS NOT NULL THEN ', and ' || how || ' at the time of the fault'
            WHEN NOT exact AND of_gpu THEN ''
            WHEN at_the_time THEN ' at the time of the fault'
            ELSE ' at capture'
        END,
        ' (' || nullif(concat_ws('; ',
            'rank ' || nullif(array_to_string(ranks[:8], ', '), ''), 'model ' || model, 'shared by ' || sharing), '') || ')'
    ) AS basis
FROM linked
QUALIFY row_number() OVER (PARTITION BY capture_id, finding_id ORDER BY how IS NULL, NOT exact, name) <= $most
