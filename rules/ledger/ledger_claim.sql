-- title = """\
--     Who held what, in epoch seconds: from the allocations CSVs if there are any, so that nothing counts \
--     twice, and else from `placement`. `device` is the physical GPU, and NULL where only the node is \
--     known"""
WITH
-- Every name of each known GPU: its UUID, index and address, and its MIG slices' UUIDs.
gpu_name AS (
    SELECT host.capture_id, node, component, unnest([lower(uuid), gpu_index::VARCHAR, address]) AS name
    FROM ledger_host AS host
    JOIN component ON component.capture_id = host_id AND kind = 'gpu'
    UNION
    SELECT host.capture_id, node, component, lower(slice.uuid)
    FROM ledger_host AS host
    JOIN mig_device AS slice ON slice.capture_id = host_id
    JOIN alias ON (alias.capture_id, alias.source_id, alias.name) = (host_id, slice.source_id, slice.gpu)
),
-- Each row of the CSVs, with its device's name tidied and its times in epoch seconds.
csv_row AS (
    SELECT
        capture_id, source_id, line, coalesce(job, '(unnamed)') AS holder, record.kind AS unit, node_key(node) AS named_node,
        lower(device) AS as_written, start_offset_s IS NULL AS is_local,
        -- A slot is UUID::N, older drivers name a slice MIG-GPU-UUID/GI/CI, and nvidia-smi pads an address.
        regexp_replace(regexp_replace(regexp_replace(
            as_written, '::\d+$', ''), '^mig-(gpu-[^/]+)/.*', '\1'), '^0000(\w{4}:)|^(?:gpu|nvidia) ?(\d+)$', '\1\2') AS name,
        sheet_epoch(start_wall, start_offset_s, start_swappable AND month_first, zone, utc_offset_s) AS start_s,
        sheet_epoch(end_wall, end_offset_s, end_swappable AND month_first, zone, utc_offset_s) AS end_s,
        sheet_epoch(queued_wall, queued_offset_s, queued_swappable AND month_first, zone, utc_offset_s) AS queued_s
    FROM allocation_record AS record
    JOIN ledger_sheet USING (capture_id, source_id)
    WHERE usable
),
-- Which host each CSV node is, going by the UUIDs of its GPUs.
by_card AS (
    SELECT capture_id, named_node, min(node) AS node
    FROM csv_row JOIN gpu_name USING (capture_id, name)
    WHERE regexp_matches(name, '^(gpu|mig)-')
    GROUP BY ALL
),
-- The host for each CSV node. Rows with no node, or a lone node that nothing contradicts, are this host.
csv_node AS (
    SELECT
        names.capture_id, names.named_node,
        coalesce(by_card.node, CASE
            WHEN names.named_node IS NULL THEN own.node
            WHEN count(*) OVER (PARTITION BY names.capture_id) = 1 AND NOT is_named
                AND NOT (has_uuids AND names.capture_id IN (SELECT capture_id FROM gpu_name WHERE name LIKE 'gpu-%'))
                AND own.gpus IS NOT NULL THEN own.node
        END, names.named_node) AS node
    FROM (SELECT capture_id, named_node, coalesce(bool_or(name LIKE 'gpu-%'), false) AS has_uuids FROM csv_row GROUP BY ALL) AS names
    JOIN ledger_host AS own ON own.capture_id = names.capture_id AND is_own
    LEFT JOIN by_card ON by_card.capture_id = names.capture_id AND by_card.named_node IS NOT DISTINCT FROM names.named_node
),
-- Each row with its host and GPU.
placed_row AS (
    SELECT
        csv_row.*, csv_node.node, component,
        -- Exports that overlap repeat each other's rows. Within one file, like rows are several slots.
        row_number() OVER (
            PARTITION BY csv_row.capture_id, source_id, holder, csv_node.node, as_written, unit, start_s ORDER BY line) AS copy
    FROM csv_row
    JOIN csv_node ON csv_node.capture_id = csv_row.capture_id AND csv_node.named_node IS NOT DISTINCT FROM csv_row.named_node
    LEFT JOIN (SELECT capture_id, node, name, min(component) AS component FROM gpu_name WHERE name IS NOT NULL GROUP BY ALL) AS card
        ON (card.capture_id, card.node, card.name) = (csv_row.capture_id, csv_node.node, csv_row.name)
)
SELECT
    capture_id, ['allocations CSV'] AS origins, node, holder, unit, 1::BIGINT AS units, start_s, end_s, queued_s,
    coalesce(component, if(name LIKE 'mig-%', NULL, name)) AS device, component IS NOT NULL AS is_known,
    NULL::DOUBLE AS seen_s, is_local, source_id, line
FROM placed_row
QUALIFY row_number() OVER (
    PARTITION BY capture_id, holder, node, as_written, unit, start_s, copy ORDER BY end_s DESC NULLS LAST, source_id) = 1
UNION ALL BY NAME
SELECT
    capture_id, origins, if(on_host, own.node, coalesce(node_key(placement.node), 'another node')) AS node,
    concat(namespace || '/', name) AS holder, unit, units, component AS device, true AS is_known, false AS is_local,
    -- Finished work with no end time cannot be counted.
    if(finished AND end_at IS NULL, NULL, epoch(start_at)) AS start_s, epoch(end_at) AS end_s,
    epoch(seen_at) AS seen_s, source_id, line
FROM placement
JOIN ledger_terms USING (capture_id)
JOIN ledger_host AS own USING (capture_id)
WHERE is_own AND kind <> 'process' AND capture_id NOT IN (SELECT capture_id FROM ledger_sheet WHERE kind = 'allocations')
-- A scheduler lists the whole cluster. If this host is in it, keep only its work, unless the site states a pool size.
QUALIFY on_host OR stated_gpus IS NOT NULL OR NOT bool_or(on_host) OVER (PARTITION BY capture_id)
    AND capture_id NOT IN (SELECT capture_id FROM cluster_node WHERE is_host)
