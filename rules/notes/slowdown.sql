-- title = "Under a lead: what worsened, what moved when, what was ruled out, and the trial that would settle it"
-- thresholds.most = 8
WITH lead AS (
    SELECT capture_id, finding_id, lead.* EXCLUDE (capture_id)
    FROM slowdown_lead AS lead
    JOIN finding USING (capture_id, rule, component)
), moves AS (
    SELECT
        capture_id, finding_id, suspect.first_s, suspect.cause,
        concat(
            CASE suspect.timing WHEN 'with' THEN 'At the same time, as far as the samples show' ELSE concat(
                if(abs(ahead_s) < 90, format('{:.0f} s ', abs(ahead_s)), format('{:.0f} min ', abs(ahead_s) / 60)), suspect.timing) END,
            ': ', regexp_replace(words, ', after .*', ''),
            CASE
                WHEN suspect.timing = 'after' THEN '; too late to be the cause'
                WHEN may_lead AND suspect.cause NOT IN (lead.cause, 'straggler') THEN '; an effect, or a second suspect'
            END) AS text
    FROM lead
    JOIN slowdown_suspect AS suspect USING (capture_id, slowdown_id)
), measured AS (
    SELECT
        capture_id, finding_id, history.cause, role, history.title, history.position, history.signal, series,
        EXISTS (
            FROM signal_shift AS shift
            WHERE (shift.capture_id, shift.signal) = (lead.capture_id, history.signal) AND (role <> 'outcome' OR shift.series = history.series)
                AND shift.first_s <= lead.last_s AND shift.last_s >= lead.since_s) AS has_moved
    FROM lead
    JOIN signal_history AS history USING (capture_id, dated)
    WHERE history.first_s + if(kind = 'dips', 0, 10) * history.step_s <= lead.first_s AND history.last_s >= least(lead.first_s + 8 * history.step_s, lead.last_s) - history.step_s
), causes AS (
    SELECT
        lead.capture_id, lead.finding_id, known.position, known.title, steady, seen,
        EXISTS (FROM moves WHERE (moves.capture_id, moves.finding_id, moves.cause) = (lead.capture_id, lead.finding_id, known.cause)) AS suspected
    FROM lead
    JOIN slowdown_cause AS known ON known.title IS NOT NULL AND known.cause <> lead.cause
        AND (known.cause NOT IN ('load', 'kv_cache') OR regexp_matches(outcomes[1].signal, '_ms$|^(error|cancelled)_pct'))
    LEFT JOIN (
        SELECT capture_id, finding_id, cause, true AS seen, string_agg(DISTINCT title, ', ' ORDER BY title) FILTER (NOT has_moved) AS steady
        FROM measured
        GROUP BY ALL
        UNION ALL
        SELECT DISTINCT capture_id, finding_id, 'release', true, 'its label'
        FROM lead JOIN (SELECT capture_id, release FROM signal_series WHERE NOT regexp_matches(metric, '^(node_|kube_|container_)')) USING (capture_id)
        WHERE release IS NOT NULL AND dated
    ) AS found ON (found.capture_id, found.finding_id, found.cause) = (lead.capture_id, lead.finding_id, known.cause)
), note AS (
    SELECT capture_id, finding_id, 'How much it changed' AS heading, nth AS place, upper(words[1]) || words[2:] AS text
    FROM (SELECT *, unnest(outcomes).words AS words, generate_subscripts(outcomes, 1) AS nth FROM lead)
    UNION ALL
    SELECT capture_id, finding_id, 'How much it changed', 0, format('This is the worst of {} such slowdowns', occasions)
    FROM lead WHERE occasions > 1 AND kind = 'shift'
    UNION ALL
    SELECT capture_id, finding_id, 'In the order that they moved', first_s, text FROM moves
    UNION ALL
    SELECT capture_id, finding_id, 'Ruled out', position, format('{}: no clear change in {}', title, steady)
    FROM causes WHERE steady IS NOT NULL AND NOT suspected
    UNION ALL
    SELECT capture_id, finding_id, 'Ruled out', 0, 'Not slowed: ' || array_to_string(list_sort(list(series))[:$most], '; ')
    FROM (SELECT capture_id, finding_id, series FROM measured WHERE role = 'outcome' AND series <> '' GROUP BY ALL HAVING NOT bool_or(has_moved))
    GROUP BY capture_id, finding_id
    UNION ALL
    SELECT capture_id, finding_id, 'Still open, for lack of measurements', 0, string_agg(title, '; ' ORDER BY position)
    FROM causes WHERE seen IS NULL AND NOT suspected
    GROUP BY capture_id, finding_id
    UNION ALL
    SELECT capture_id, finding_id, 'Sharing of the GPU', 0, CASE sharing
        WHEN 'mig' THEN 'MIG: each slice has its own compute and memory, so a neighbour is no suspect. Power, cooling and the PCIe link are still shared.'
        WHEN 'mps' THEN 'MPS: tenants run at once, and each can be held to a share of compute and memory. Memory bandwidth is shared, and a fatal fault can reach the others.'
        ELSE 'Time-slicing: tenants take turns on the whole GPU. Nothing reserves compute or memory for any of them, and a fault can reach them all.' END
    FROM lead
    JOIN (SELECT DISTINCT capture_id, slowdown_id, sharing FROM gpu_neighbour) USING (capture_id, slowdown_id)
    UNION ALL
    SELECT
        capture_id, finding_id, 'To settle it', unnest([1, 2, 3]),
        unnest([
            'Collect first. Restarting the job, the GPU or the host erases the evidence, and may hide the slowdown without mending it.',
            compare, 'Rollback: ' || lower(rollback[1]) || rollback[2:]])
    FROM lead
    JOIN slowdown_cause USING (cause)
)
SELECT
    capture_id, finding_id, heading, text,
    row_number() OVER (PARTITION BY capture_id, finding_id, heading ORDER BY place, text) AS position
FROM (SELECT capture_id, finding_id, heading, text, min(place) AS place FROM note GROUP BY ALL)
QUALIFY position <= 2 * $most
